"""The topic operations through Python, Cypher and the command line, behind one signature."""

import json
from dataclasses import asdict

from divgraph import DivGraphError
from divgraph.base.options import camel_case
from tests.procedures import refusals_as_input_errors


class Failed(Exception):
    """An operation's error, whichever interface reported it."""


def through_python(dg, verb, name, **options):
    try:
        result = getattr(dg.topics, verb)(name, **options)
    except DivGraphError as error:
        raise Failed(str(error)) from error
    if verb == "drop":
        return {"dropped": result}
    return asdict(result[0] if verb == "predict" else result)


def through_cypher(cypher, verb, name, **options):
    arguments = "$name" if verb == "drop" else "$name, $config"
    config = {camel_case(option): value for option, value in options.items()}
    try:
        with refusals_as_input_errors():
            return cypher(f"CALL divgraph.topics.{verb}({arguments})", name=name, config=config)[0]
    except DivGraphError as error:
        raise Failed(str(error)) from error


def through_command(cli, verb, name, **options):
    done = cli("topics", verb, name, *flags(options), "--format=json", check=False)
    if done.returncode:
        raise Failed(" ".join(done.stderr.split()))
    printed = json.loads(done.stdout)
    return printed[0] if isinstance(printed, list) else printed


def flags(options):
    for option, value in options.items():
        flag = "--" + option.replace("_", "-")
        for each in value if isinstance(value, list) else [value]:
            yield flag if each is True else f"{flag}={each}"
