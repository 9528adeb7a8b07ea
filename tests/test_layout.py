"""The folders of sql/ keep their order."""

import re
from graphlib import TopologicalSorter

from picsearch.database.schema import FILES, FOLDERS

DEFINITION = re.compile(r"^CREATE (?:OR REPLACE )?(?:FUNCTION|VIEW|TYPE) picsearch\.(\w+)", re.MULTILINE)
SCRIPTS = {
    path.relative_to(FILES / "sql"): re.sub(r"--.*", "", path.read_text(encoding="utf-8"))
    for path in (FILES / "sql").glob("*/**/*.sql")
}
HOMES = {name: path for path, script in SCRIPTS.items() for name in DEFINITION.findall(script)}
CALLS = {
    path: {HOMES[name] for name in re.findall(r"picsearch\.(\w+)", script) if name in HOMES} - {path}
    for path, script in SCRIPTS.items()
}


def test_a_folder_calls_only_itself_and_those_before_it():
    upwards = [
        f"{caller} calls {called}"
        for caller in CALLS
        for called in CALLS[caller]
        if FOLDERS.index(called.parts[0]) > FOLDERS.index(caller.parts[0])
        or (caller.parts[0], called.parts[0]) == ("similar", "search")  # only api/ joins the two
    ]
    assert upwards == []


def test_no_files_call_each_other_in_a_circle():
    assert len(list(TopologicalSorter(CALLS).static_order())) == len(SCRIPTS)


def test_the_public_names_are_in_api():
    # core/ needs fold itself, and is where it stays.
    assert [
        name for name, path in HOMES.items() if name[0] != "_" and path.stem != "types" and "api" not in path.parts
    ] == ["fold"]


def test_every_private_function_is_called():
    package = "".join(path.read_text(encoding="utf-8") for path in (FILES / "picsearch").rglob("*.py"))
    uses = re.findall(r"picsearch\.(_\w+)", DEFINITION.sub("", "".join(SCRIPTS.values())) + package)
    assert {name for name in HOMES if name[0] == "_"} - set(uses) == set()
