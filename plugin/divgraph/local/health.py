"""Whether a running server's databases work. Neo4j stays up, and lets users in, when one fails."""

from divgraph.store.connection import Connection


def database_failure(connection: Connection) -> str | None:
    """Why a database has failed, in Neo4j's words, if one has."""
    from divgraph.store.bolt import clear_errors

    with connection.driver() as driver, clear_errors(), driver.session(database="system") as system:
        states = system.run("SHOW DATABASES YIELD currentStatus, statusMessage").values()
    for status, message in states:
        # After a failed write it is still "online", and only the message tells.
        if message or status != "online":
            return str(message or f"it is {status}")
    return None
