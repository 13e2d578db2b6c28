"""The options of a request, from its query and its form fields alike."""

import difflib
import re
from collections.abc import Iterable
from typing import TYPE_CHECKING, Any, Self, cast, get_args, get_origin

from pydantic import BaseModel, Field, ValidationError, create_model

from advisor.advice.options import DEFAULT_MIN_GAIN, MAX_MIN_GAIN, MAX_SEED, MAX_TRIALS, AdviceOptions, with_task_of
from advisor.advice.settings import parse_settings, refuse_machine_settings
from advisor.algorithms import ALGORITHM_NAMES, Params
from advisor.durations import parse_seconds
from advisor.errors import InputError
from advisor.features.description import Effort
from advisor.table_options import CONTROLS, Control, TableOptions
from advisor.text import addressing, quoted
from advisor.trials.metrics import METRICS

# The command line's and Python's spellings, where they differ from ours.
_SPELLINGS = {"algorithms": "algorithm"}
_WORD = re.compile(r"[\w:.,()\[\]@+-]{1,200}", re.ASCII)


def _is_plain(value: object, depth: int = 0) -> bool:
    if isinstance(value, list):
        return depth < 2 and all(_is_plain(each, depth + 1) for each in value)
    return value is None or isinstance(value, int | float) or (isinstance(value, str) and bool(_WORD.fullmatch(value)))


def require_plain_values(settings: Params) -> None:
    """LightGBM joins its parameters into one text, where a value with a space could add one that names a file."""
    for name, value in settings.items():
        if not _is_plain(value):
            message = f"The setting {name} must be a number, one word, true, false, null or a list of those."
            raise InputError("bad_settings", message)


def _option(default: Any, description: str, **schema: Any) -> Any:
    """`schema` only documents: values are checked where the command line's are, to be refused in the same words."""
    return Field(default=default, description=description, json_schema_extra=schema)


class Form(BaseModel):
    @classmethod
    def parse(cls, items: Iterable[tuple[str, str]]) -> Self:
        """A blank value counts as not given, as a browser's form sends them."""
        values: dict[str, Any] = {}
        for given, value in items:
            name = _SPELLINGS.get(given, given.replace("-", "_"))
            if name not in cls.model_fields:
                raise InputError("unknown_option", f"Unknown option {quoted(given)}. {cls._hint(given)}")
            if not value:
                continue
            if get_origin(cls.model_fields[name].annotation) is tuple:
                values.setdefault(name, []).append(value)
            elif values.setdefault(name, value) != value:
                raise InputError("conflicting_options", f"The option {name} is given twice. Keep one.")
        try:
            return cls(**values)
        except ValidationError as error:
            first = error.errors()[0]
            message = f"The option {first['loc'][0]} can't be {quoted(first['input'])}. {first['msg']}."
            raise InputError("bad_option", message) from None

    @classmethod
    def _hint(cls, given: str) -> str:
        if close := difflib.get_close_matches(given[:50], cls.model_fields, n=1):
            return f"Did you mean {close[0]}?"
        return f"Choose from {', '.join(cls.model_fields)}."


def _table_field(control: Control) -> tuple[Any, Any]:
    if control.repeatable:
        return tuple[str, ...], _option((), f"{control.help} Repeatable.")
    return str, _option("", control.help, **({"enum": list(control.choices)} if control.choices else {}))


_TABLE_FIELDS: dict[str, Any] = {name: _table_field(control) for name, control in CONTROLS.items()}


if TYPE_CHECKING:  # mypy takes no base class that is made at run time
    _TableFields = Form
else:
    _TableFields = create_model("_TableFields", __base__=Form, **_TABLE_FIELDS)


class TableForm(_TableFields):
    def table_options(self) -> TableOptions:
        with addressing("http"):
            return TableOptions(**{name: value for name in CONTROLS if (value := getattr(self, name))})


class _AlgorithmsForm(TableForm):
    algorithm: tuple[str, ...] = _option(
        (), "Default: all.", items={"type": "string", "enum": [*ALGORITHM_NAMES, "all"]}
    )


class AdviceForm(_AlgorithmsForm):
    metric: str = _option("", "What to score by. Default: auc, or rmse in regression.", enum=list(METRICS))
    min_gain: float = _option(DEFAULT_MIN_GAIN, "The smallest gain worth a search.", minimum=0, maximum=MAX_MIN_GAIN)
    trials: int | None = _option(None, "The length of the search to ask about.", minimum=1, maximum=MAX_TRIALS)
    budget: str = _option("", "The search time you would spend on each algorithm.", examples=["10m"])
    effort: str = _option("standard", "Quick skips the probes; thorough has larger ones.", enum=list(get_args(Effort)))
    settings: str = _option("", "Your own settings as the baseline, in JSON.", examples=['{"num_leaves": 63}'])
    seed: int = _option(0, "For the probes' splits.", minimum=0, maximum=MAX_SEED)

    def table_options(self) -> TableOptions:
        return with_task_of(self.metric or None, super().table_options())

    def advice_options(self) -> AdviceOptions:
        with addressing("http"):
            settings = parse_settings(self.settings) if self.settings else {}
            refuse_machine_settings(settings)
            return AdviceOptions(
                algorithms=self.algorithm,
                metric=self.metric or None,
                min_gain=self.min_gain,
                trials=self.trials,
                budget_seconds=parse_seconds(self.budget or None),
                effort=cast(Any, self.effort),
                settings=settings,
                seed=self.seed,
            )


class LearningForm(_AlgorithmsForm):
    name: str = _option("", "The name to keep it under. Default: the file's.", examples=["churn"])
    family: str = _option("", "One name for related tables, which no evaluation then separates.")
    time_limit: str = _option("", "Stop after this long. What is measured by then is kept.", examples=["30m"])
    dry_run: bool = _option(False, "Answer 200 with the estimated cost, and keep nothing.")
