"""The page's controls, made from the fields of a request's form. A new option appears with no change here."""

from dataclasses import dataclass, field
from typing import Any, Literal, get_args

from advisor.algorithms import ALGORITHM_NAMES, select_algorithms
from advisor.service.options import Form, TableForm
from advisor.trials.metrics import METRICS

# A change in "reading" has the file read again, and that section is shown for a file that was refused too.
Section = Literal["main", "more", "reading"]
Kind = Literal["column", "menu", "checkboxes", "number", "text"]

SET_IN_THE_COLUMN_TABLE = ("ignore", "categorical", "numeric")


@dataclass(frozen=True)
class Look:
    """What the form's schema doesn't say about an option."""

    label: str
    section: Section
    names_a_column: bool = False  # it then is a role in the table of columns too
    placeholder: str = ""
    choice_labels: dict[Any, str] = field(default_factory=dict)
    choice_tasks: dict[str, str] = field(default_factory=dict)  # a choice is hidden under any other task


def _tasks_of(algorithm: str) -> str:
    return " ".join(sorted({record.task for record in select_algorithms((algorithm,))}))


# In the page's order. Any other option follows, under its own name.
LOOKS = {
    "target": Look("Target", "main", names_a_column=True),
    "task": Look("Task", "main"),
    "metric": Look(
        "Metric",
        "main",
        choice_labels={name: metric.title for name, metric in METRICS.items()},
        choice_tasks={name: metric.task for name, metric in METRICS.items()},
    ),
    "budget": Look("Search budget for each algorithm", "main", placeholder="No limit, or 10 minutes, 2h"),
    "algorithm": Look("Algorithms", "main", choice_tasks={name: _tasks_of(name) for name in ALGORITHM_NAMES}),
    "trials": Look("Trials in the search", "more", placeholder="Automatic"),
    "settings": Look("Your own settings, for one algorithm", "more", placeholder='{"max_depth": 4}'),
    "min_gain": Look("Smallest gain worth a search", "more"),
    "group": Look("Keep rows together by", "more", names_a_column=True),
    "time": Look("Order rows in time by", "more", names_a_column=True),
    "weight": Look("Weigh rows by", "more", names_a_column=True),
    "effort": Look(
        "Effort", "more", choice_labels={"quick": "Quick, and less exact", "thorough": "Thorough, and slower"}
    ),
    "seed": Look("Random seed", "more"),
    "sheet": Look("Sheet", "reading", placeholder="Its name or number"),
    "encoding": Look("Encoding", "reading", placeholder="Automatic, or such as cp1251"),
    "decimal": Look("Decimal mark", "reading", choice_labels={".": "Point: 1.5", ",": "Comma: 1,5"}),
    "date_order": Look(
        "Date order",
        "reading",
        choice_labels={"dmy": "Day, month, year", "mdy": "Month, day, year", "ymd": "Year, month, day"},
    ),
}


@dataclass(frozen=True)
class Control:
    name: str
    kind: Kind
    look: Look
    default: str
    choices: dict[str, str]  # the label of each value
    schema: dict[str, Any]


def controls_by_section(form: type[Form]) -> dict[Section, list[Control]]:
    schemas = form.model_json_schema()["properties"]
    names = [name for name in LOOKS | schemas if name in schemas and name not in SET_IN_THE_COLUMN_TABLE]
    controls = [_control(name, schemas[name]) for name in names]
    return {section: [each for each in controls if each.look.section == section] for section in get_args(Section)}


def _control(name: str, schema: dict[str, Any]) -> Control:
    schema = schema.get("anyOf", [{}])[0] | schema  # an optional value is described as itself or null
    look = LOOKS.get(name) or Look(_in_words(name), "reading" if name in TableForm.model_fields else "more")
    default = "" if schema.get("default") is None else str(schema["default"])
    kind: Kind = "column" if look.names_a_column else "text"
    choices = {}
    if values := schema.get("items", {}).get("enum"):
        kind, choices = "checkboxes", {value: value for value in values if value != "all"}
    elif values := schema.get("enum", [False, True] if schema.get("type") == "boolean" else None):
        kind, choices = "menu", {} if default else {"": "Automatic"}
        choices |= {str(value): look.choice_labels.get(value, _in_words(str(value))) for value in values if value != ""}
    elif schema.get("type") in ("number", "integer"):
        kind = "number"
    return Control(name, kind, look, default, choices, schema)


def _in_words(name: str) -> str:
    return name.replace("_", " ").capitalize()
