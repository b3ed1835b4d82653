"""Talking to the local server as its user does."""

import subprocess
import sys


def db(*arguments):
    command = [sys.executable, "-m", "divgraph", "db", *arguments]
    done = subprocess.run(command, capture_output=True, text=True)
    assert "Traceback" not in done.stderr
    return done


def answer(connection, statement):
    with connection.driver() as driver:
        return driver.execute_query(statement).records[0][0]
