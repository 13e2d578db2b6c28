"""The command line. Commands import what they need when they run, so that --help is instant."""

import io
import sys

import typer

from advisor.cli import advise, collect, evaluate, learn, model, predict, serve, tune
from advisor.cli.termination import unwinding_on_termination
from advisor.errors import AdvisorError
from advisor.text import addressing, printable

app = typer.Typer(
    help="Says in seconds whether tuning a classifier's hyper-parameters will pay on your table.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
)
for command in (
    advise.advise,
    tune.tune,
    predict.predict,
    serve.serve,
    learn.learn,
    learn.forget,
    learn.rollback,
    model.status,
    collect.collect,
    model.train,
    evaluate.evaluate,
    model.export,
):
    app.command()(command)


def main() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # a column's name may be beyond the output's encoding
    try:
        with unwinding_on_termination(), addressing("cli"):
            app(prog_name="advisor")
    except AdvisorError as error:
        print(printable(error.message), file=sys.stderr)
        sys.exit(2)
