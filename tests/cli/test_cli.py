"""The command line, as a user meets it."""

import json
import os
import pty
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from dataclasses import asdict
from functools import partial
from inspect import signature
from pathlib import Path
from typing import NamedTuple

import click
import psycopg
import pytest

import picsearch
from picsearch import Picture
from picsearch.cli import main
from picsearch.cli.commands import root
from picsearch.server.embedded import Server

CHECKOUT = Path(__file__).parents[2]
PROGRAM = [sys.executable, "-m", "picsearch"]


class Outcome(NamedTuple):
    code: int
    out: str
    err: str

    @property
    def json(self):
        assert (self.code, self.err) == (0, "")
        return json.loads(self.out)

    def fails(self, code, advice):
        assert (self.code, self.out, self.err.count("\n")) == (code, "", 1), self
        assert advice in self.err


@pytest.fixture
def run(capsys):
    def run(line, *more):
        return Outcome(main([*shlex.split(line), *map(str, more)]), *capsys.readouterr())

    return run


@pytest.fixture
def cli(run, url, monkeypatch):
    """Runs commands on the test's empty collection."""
    monkeypatch.setenv("PICSEARCH_DATABASE_URL", url)
    return run


@pytest.fixture
def on_sample(run, sample_url, monkeypatch):
    monkeypatch.setenv("PICSEARCH_DATABASE_URL", sample_url)
    return run


def commands(group=root, path="picsearch"):
    for name, command in group.commands.items():
        yield from (
            commands(command, f"{path} {name}") if isinstance(command, click.Group) else [(f"{path} {name}", command)]
        )


def test_every_command_and_option_is_documented(run):
    manual = (CHECKOUT / "docs" / "reference/cli.md").read_text(encoding="utf-8")
    for path, command in commands():
        assert f"`{path}`" in manual or f"`{path} " in manual
        for option in command.params:
            if isinstance(option, click.Option):
                assert any(f"`{name}" in manual for name in option.opts + option.secondary_opts), (path, option.name)
        assert run(path.removeprefix("picsearch"), "--help").out.startswith(f"Usage: {path}")


def test_every_option_of_a_call_is_an_option_of_its_command():
    for name, command in root.commands.items():
        if call := getattr(picsearch.Client, name.replace("-", "_"), None):
            wanted = set(signature(call).parameters) - {"self", "progress", "embedding"}
            assert wanted <= {option.name for option in command.params}, name


@pytest.mark.parametrize(
    ("line", "call", "query"),
    [
        ("search orange", lambda ps: ps.search("orange"), "search('orange')"),
        (
            "search -fruit orange --no-expand --limit 99",
            lambda ps: ps.search("-fruit orange", expand=False, limit=99),
            "search('-fruit orange', expand => false, max_hits => 99)",
        ),
        (
            "search orange --like orange-007 --by look --signature hash16 --cutoff 0.5",
            lambda ps: ps.search("orange", "orange-007", "look", "hash16", cutoff=0.5),
            "search('orange', 'orange-007', 'look', 'hash16', cutoff => 0.5)",
        ),
        (
            "similar orange-007 --cutoff none --where owner=1,2 --where year=2020..",
            lambda ps: ps.similar("orange-007", cutoff=None, where={"owner": [1, 2], "year": range(2020, 9999)}),
            """similar('orange-007', cutoff => 'none', filter => '{"owner": [1, 2], "year": {"min": 2020}}')""",
        ),
        (
            """similar --tag sea --tag boat --where '{"owner": 3}'""",
            lambda ps: ps.similar(tags=["sea", "boat"], where={"owner": 3}),
            """similar(tags => '{sea,boat}', filter => '{"owner": 3}')""",
        ),
    ],
)
def test_python_psql_and_the_command_line_agree(on_sample, sample, sample_url, line, call, query):
    hits = call(sample)
    expected = {"hits": [*map(asdict, hits)], **vars(hits)}
    assert on_sample(line, "--json").json == expected
    assert [row.split()[0] for row in on_sample(line).out.splitlines()[1 : len(hits) + 1]] == [hit.key for hit in hits]
    psql = [shutil.which("psql") or Server().bin / "psql", "-XAtc", f"SELECT key, score FROM picsearch.{query}"]
    rows = [row.split("|") for row in subprocess.check_output([*psql, sample_url], text=True).splitlines()]
    assert [(key, float(score)) for key, score in rows] == [(hit.key, hit.score) for hit in hits] != []


@pytest.mark.parametrize(
    "line",
    ["expand orange", "classes orange", "suggest s", "similar-tags sea", "suggest-tags orange-007", "facets sea"],
)
def test_keyword_commands_mirror_their_calls(on_sample, sample, line):
    name, argument = line.split()
    expected = [asdict(item) for item in getattr(sample, name.replace("-", "_"))(argument)]
    found = on_sample(line, "--json").json
    assert (found["facets"] if name == "facets" else found) == expected
    assert all(item["tag"] in on_sample(line).out for item in expected)


def test_a_cursor_leads_to_the_next_page(on_sample):
    cursor = on_sample("search orange --limit 3").out.split()[-1]
    second = on_sample("search orange --limit 3 --json --cursor", cursor).json["hits"]
    assert second == on_sample("search orange --limit 6 --json").json["hits"][3:]


def test_other_commands_on_the_sample(on_sample, sample, sample_manifest, tmp_path):
    key, other = sample.duplicates()[0].keys
    assert on_sample("duplicates --json").json[0]["keys"] == [key, other]
    assert on_sample("duplicates").out.splitlines()[1].split()[:2] == ["1", key]
    assert on_sample("explain --json", key, other).json == asdict(sample.explain(key, other))
    assert "shared" in on_sample("explain", key, other).out
    assert key in on_sample("similar --image", sample_manifest.with_name(f"{key}.jpg")).out
    assert "Corrected to: balloon" in on_sample("search baloon").out
    assert on_sample("export duplicates").out.splitlines()[:2] == ["group,rank,picture", f'1,1,"{key}"']
    labels = tmp_path / "labels.csv"
    labels.write_text("key,label\n" + "".join(f"{hit.key},boat\n" for hit in sample.search("boat", limit=8)))
    assert list(on_sample("evaluate --method tags,tfidf --json", labels).json["methods"]) == ["tags", "tfidf"]
    assert "P@10" in on_sample("evaluate --method tags", labels, "--html", tmp_path / "report.html").out
    assert "<html" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_the_life_of_a_collection(cli, sql, tmp_path):
    assert cli("search apple").out.startswith("The collection is empty.")
    assert cli("status --max-age 26h").code == 4
    assert cli("recompute --quiet") == (0, "", "")

    manifest = tmp_path / "pictures.csv"
    manifest.write_text("key,path,tags\na,gone.jpg,apple;red\nb,,apple;green\nc,,pear\n")
    indexed = cli("index", manifest)
    assert (indexed.code, indexed.out.splitlines()[0]) == (0, "3 pictures added, 1 failed.")
    assert indexed.err.startswith("Failed: a: ")
    assert cli("get b --json").json["tags"] == ["apple", "green"]
    assert cli("similar a --cutoff none --json").json["hits"][0]["key"] == "b"  # before a run has seen them

    assert cli("search zebra") == (0, "No pictures found.\nNo picture has: zebra\n", "")
    assert "picsearch recompute" in cli("duplicates").out
    assert "3 added" in cli("status").out
    (tmp_path / "one.JPG").touch()
    cli("index", tmp_path / "one.JPG").fails(2, "Give its folder")

    assert cli("recompute").out.startswith("Published run 2")
    assert cli("duplicates").out == "No duplicates.\n"
    assert cli("recompute").out.startswith("Nothing to do")
    assert cli("status --max-age 26h --json").json["run"]["id"] == 2
    sql("UPDATE picsearch.run_log SET confirmed = now() - interval '27 hours'")
    assert cli("status --max-age 26h")[::2] == (
        4,
        "picsearch: The run was last checked 27 hours ago. Run `picsearch recompute`, and check its schedule.\n",
    )
    sql("UPDATE picsearch.run_log SET finished = now() - interval '5 days'")
    assert re.search(r"Age\W+5 days\nLast check\W+27 hours ago", cli("status").out)
    assert cli("rollback --json").json["id"] == 1
    assert "retired" in cli("runs").out
    sql("UPDATE picsearch.run_log SET state = 'running' WHERE id = 2")  # as a killed recompute leaves it
    assert all("It was interrupted." in cli(command).out for command in ("runs", "status"))
    assert cli("remove a zzz").out == "Removed 1 picture. Not found: 1 key.\n"
    assert cli("sync --json", "SELECT 'd' AS key, 'plum' AS tags").json["added"] == 1
    (tmp_path / "words.csv").write_text("broader,narrower\nfruit,plum\n")
    assert cli("thesaurus import --json", tmp_path / "words.csv").json == {"pairs": 1}


@pytest.mark.parametrize(
    ("line", "code", "advice"),
    [
        ("similar nobody", 1, "Check the key"),
        ("search apple --like nobody --json", 1, "Check the key"),
        ("search apple --limt 3", 2, "--limit"),
        ("search apple --limit many", 2, "integer"),
        ("search apple --limit 0", 2, "from 1"),
        ("search apple --by smell", 2, "must be one of"),
        ("search apple --cutoff soon", 2, "cutoff must be"),
        ("search apple --where owner", 2, "owner=7"),
        ("search apple --where 'year>=2000'", 2, "1900..1950"),
        ("search apple --where year=..", 2, "range"),
        ("search apple --where {", 2, "JSON"),
        ("search apple --where a=1 --where a=2", 2, "twice"),
        ("search apple --database ''", 2, "empty"),
        ("search", 2, "Missing argument"),
        ("serch apple", 2, "No such command"),
        ("db", 2, "Missing command"),
        ("status --max-age 26", 2, "26h"),
        ("recompute --decay 7", 2, "decay"),
        ("index no-such-folder", 2, "no-such-folder"),
        ("similar --image no-such.jpg", 2, "check its path"),
        ("export similar", 1, "recompute"),
    ],
)
def test_a_failure_is_one_line(cli, line, code, advice):
    cli(line).fails(code, advice)


def test_a_broken_manifest_writes_nothing(cli, ps, tmp_path):
    (tmp_path / "broken.jsonl").write_text('{"key": "a", "tags": ["x"]}\n{"key": \n')
    cli("index", tmp_path / "broken.jsonl").fails(2, "line 2")
    assert ps.status().pictures == 0


def test_a_database_without_the_schema(run, blank_url):
    run("search apple --database", blank_url).fails(1, "picsearch db upgrade")
    assert run("--database", blank_url, "db", "upgrade").code == run("search apple --database", blank_url).code == 0


def test_no_password_is_printed(run, tmp_path):
    url = f"postgresql://me:s3cret@/name?host={tmp_path}"
    run("status --database", url).fails(1, "Check the URL")
    for line in ["status --database", "status", "", "search a --limit", "db url --database"]:
        for secret in (url, f"host={tmp_path} password=s3cret", f"{url}&%zz"):
            outcome = run(line, secret)
            assert "s3cret" not in outcome.out + outcome.err
            assert outcome.out + outcome.err


def test_a_second_recompute_has_its_own_exit_code(cli, url):
    with psycopg.connect(url) as first:
        first.execute("SELECT picsearch._lock_runs()")
        cli("recompute --quiet").fails(3, "Another recompute")


def test_text_is_shown_as_text(cli, ps):
    ps.add([Picture("[red]k\x1b[2J", ["x", "[/b]\x9b"], "two\nlines \u202e:smile:")])
    assert cli("search x").out.splitlines()[1].split("  ")[::3] == [r"[red]k\x1b[2J", r"two\nlines \u202e:smile:"]
    assert r"[/b]\x9b" in cli("facets").out
    assert cli("search x --json").out.isascii()


def test_a_search_imports_nothing_heavy(sample_url):
    command = [sys.executable, "-X", "importtime", *PROGRAM[1:], "search", "orange", "--database", sample_url]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert "click" in imported
    assert not imported & {"numpy", "PIL", "sqlalchemy", "alembic", "flask", "rich.console"}


def test_a_closed_pipe(sample_url):
    command = [*PROGRAM, "export", "similar", "--database", sample_url]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        process.stdout.readline()
        process.stdout.close()
        Outcome(process.wait(), "", process.stderr.read()).fails(141, "closed")


def test_progress_shows_on_a_terminal_and_ctrl_c_is_one_line(url, ps):
    ours, theirs = pty.openpty()
    command = [*PROGRAM, "sync", "SELECT 'a' AS key FROM pg_sleep(60)", "--json", "--database", url]
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)  # a job in the background inherits ignoring it
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=theirs, env=os.environ | {"TERM": "xterm"}, preexec_fn=heed
    ) as process:
        os.close(theirs)
        screen = b""
        while b"0:00:01" not in screen:
            screen += os.read(ours, 4096)
        process.send_signal(signal.SIGINT)
        with suppress(OSError):  # how Linux tells that the terminal's other end is closed
            while more := os.read(ours, 4096):
                screen += more
        assert (process.wait(), process.stdout.read()) == (130, b"")
    os.close(ours)
    assert b"Reading the query" in screen
    assert b"Traceback" not in screen
    assert screen.endswith(b"picsearch: Interrupted.\r\n")


def test_the_demo_keeps_apart_and_starts_anew(cli, ps, own_server, sample_manifest, tmp_path, monkeypatch):
    monkeypatch.setenv("PICSEARCH_HOME", str(own_server.home))
    cli("search --demo orange").fails(1, "picsearch demo")
    for photo in sorted(sample_manifest.parent.glob("*.jpg"))[:4]:
        shutil.copy(photo, tmp_path)
    untagged = cli("demo", tmp_path)
    assert (untagged.code, untagged.err) == (0, "")
    assert "by look alone" in untagged.out
    assert untagged.out.endswith(" explore --demo\n")

    (tmp_path / "pictures.csv").write_text("key,tags\na,owl;-x\nb,owl;-x\nc,cat\n")
    headings = [line.partition(": picsearch ")[2] for line in cli("demo", tmp_path).out.splitlines()]
    assert [cli(heading).code for heading in headings if heading] == [0] * 4
    assert cli("status --demo --json").json["pictures"] == 3
    with picsearch.connect(own_server.url) as own:
        own.upgrade()
        assert own.status().pictures == ps.status().pictures == 0
