"""The installer on the folders of the Debian and RPM packages, under a root of the test's own."""

import pytest

from divgraph import InputError
from divgraph.jar.install import install, uninstall


def write(file, text=""):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_text(text)
    return file


@pytest.fixture
def root(tmp_path, monkeypatch):
    monkeypatch.delenv("NEO4J_CONF", raising=False)
    for folder in ("var/lib/neo4j/plugins", "var/lib/neo4j/data", "srv/my plugins"):
        (tmp_path / folder).mkdir(parents=True)
    write(tmp_path / "etc/neo4j/neo4j.conf", "#server.directories.plugins=plugins\n")
    return tmp_path


def plugins_of(root, home):
    """The folder that the installer takes for the server's: the one that it removes a jar from."""
    for folder in (home / "plugins", root / "srv/my plugins"):
        write(folder / "divgraph.jar")
    [jar] = uninstall(home)
    return jar.parent


@pytest.mark.parametrize(
    ("lib", "conf"),
    [
        ("usr/share/neo4j/lib", ""),
        ("usr/share/neo4j/lib", "dbms.directories.lib={root}/usr/share/neo4j/lib"),
        ("opt/jars", "dbms.directories.lib={root}/opt/jars"),
    ],
)
def test_an_old_release_is_refused(root, lib, conf):
    write(root / lib / "neo4j-kernel-4.4.44.jar")
    write(root / "etc/neo4j/neo4j.conf", conf.format(root=root))
    with pytest.raises(InputError, match=r"5\.26 or later, not 4\.4"):
        install(root / "var/lib/neo4j")


@pytest.mark.parametrize(
    "line",
    [
        "server.directories.plugins={root}/srv/my plugins",
        "  server.directories.plugins : {root}/srv/my\\ plugins \r",
        "dbms.directories.plugins={root}/srv/my plugins",
    ],
)
def test_a_moved_plugins_folder_is_found(root, line):
    write(root / "etc/neo4j/neo4j.conf", line.format(root=root))
    assert plugins_of(root, root / "var/lib/neo4j") == root / "srv/my plugins"


@pytest.mark.parametrize(
    ("file", "text"),
    [
        ("etc/default/neo4j", "NEO4J_HOME={home}\nNEO4J_CONF={home}/etc\n#NEO4J_CONF=/nowhere"),
        ("etc/default/neo4j", "export NEO4J_HOME='{home}' # it's big\nNEO4J_CONF=$NEO4J_HOME/etc"),
        (
            "etc/systemd/system/neo4j.service.d/override.conf",
            '[Service]\nEnvironment="NEO4J_CONF={home}/etc" "NEO4J_HOME={home}"',
        ),
    ],
)
def test_a_moved_home_and_moved_settings_are_found(root, file, text):
    home = root / "srv/neo4j"
    write(root / file, text.format(home=home))
    write(home / "etc/neo4j.conf", f"server.directories.plugins={root}/srv/my plugins")
    assert plugins_of(root, home) == root / "srv/my plugins"


def test_settings_in_a_folder_of_files_are_read(root, monkeypatch):
    write(root / "config/neo4j.conf/server.directories.plugins", f"{root}/srv/my plugins\n")
    monkeypatch.setenv("NEO4J_CONF", str(root / "config"))
    assert plugins_of(root, root / "var/lib/neo4j") == root / "srv/my plugins"


@pytest.mark.parametrize("home", ["opt/neo4j", "var/lib/neo4j"])
def test_an_unpacked_archive_does_not_take_the_package_s_settings(root, home):
    write(root / "etc/neo4j/neo4j.conf", f"server.directories.plugins={root}/srv/my plugins")
    write(root / home / "conf/neo4j.conf")
    write(root / home / "lib/neo4j-kernel-5.26.30.jar")
    assert plugins_of(root, root / home) == root / home / "plugins"


@pytest.mark.slow
def test_the_jar_goes_where_the_server_looks(root):
    write(root / "usr/share/neo4j/lib/neo4j-kernel-2026.08.1.jar")
    write(root / "etc/neo4j/neo4j.conf", f"server.directories.plugins={root}/srv/my plugins")
    install(root / "var/lib/neo4j")
    assert list(root.rglob("divgraph.jar")) == [root / "srv/my plugins/divgraph.jar"]
