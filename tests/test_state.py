"""The state file: damage, formats, backups and kills."""

import random
import sqlite3
import stat
import zipfile
from contextlib import closing

import pytest

from agent.clock import VirtualClock
from agent.store import Store, StoreError, backup, keeping, rescue, schema
from tests.kills import kill_at_random
from tests.supervisor import Supervised
from tests.support import NOON, Desk, assert_refused, run, until

FILLING = """\
set an alarm for weekdays at seven
set a timer for nine hours called bread
add crème fraîche to the shopping list
remember that the spare key is in the blue drawer
set the volume to thirty percent
"""


def contents(path):
    with closing(sqlite3.connect(path)) as db:
        return {name: db.execute(f"SELECT * FROM {name}").fetchall() for name in schema.tables(db)}


def shopping():
    return run("ask", "--json", "read my shopping list").events.said


@pytest.fixture
def filled(home, open_desk):
    desk = open_desk("")
    assert set(desk.ask(*FILLING.splitlines()).outcomes) == {"handled"}
    desk.world.lists.put("parts", [f"part number {n}" for n in range(2000)])
    open_desk.stop()
    return home / "state.db"


def test_a_state_file_of_the_first_format_opens_whole(kit, home, monkeypatch):
    with closing(sqlite3.connect(home / "state.db")) as old:
        old.executescript(f"""
            CREATE TABLE preferences (name TEXT PRIMARY KEY, value TEXT NOT NULL);
            CREATE TABLE timers (id INTEGER PRIMARY KEY, name TEXT, duration INTEGER, due REAL);
            INSERT INTO preferences VALUES ('volume', '30');
            INSERT INTO timers VALUES (1, 'tea', 300, {NOON + 120});
            PRAGMA user_version = 1;
        """)
    monkeypatch.setattr(kit, "home", home)
    for _ in ("as it is migrated", "and when the result is checked for damage"):
        (clock := VirtualClock(NOON - 1000)).advance(1000)  # an upgrade needs no reboot
        with kit.start(clock, None, scratch=False) as device:
            said = Desk(device).ask("timer status", "what's the volume").said
        assert said == "Your tea timer has 2 minutes left. The volume is 30 percent."
    assert not keeping.damaged_files(home)


def test_a_new_format_is_backed_up_first_and_can_be_rolled_back(home, filled, monkeypatch):
    before = contents(filled)
    with monkeypatch.context() as newer:
        newer.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "ALTER TABLE items ADD shop;"))
        keeping.open_state(home).close()
    assert len(contents(filled)["items"][0]) == len(before["items"][0]) + 1
    assert_refused(run("ask", "stop"), "newer deskvoice", "restore")
    [copy] = home.glob(f"backups/format-{schema.latest()}-*.zip")
    assert run("restore", copy).returncode == 0
    after = contents(filled)
    assert [(*row[:-1], None) for row in before.pop("turns")] == after.pop("turns")
    assert after == before
    [replaced] = home.glob("backups/before-restore-*")
    assert_refused(run("restore", replaced), "newer deskvoice")


def test_a_migration_that_fails_changes_nothing(filled, monkeypatch):
    before = filled.read_bytes()
    monkeypatch.setattr(schema, "MIGRATIONS", (*schema.MIGRATIONS, "DROP TABLE items; oops;"))
    with pytest.raises(StoreError, match="syntax"):
        Store(filled)
    assert filled.read_bytes() == before


def test_any_damage_is_kept_aside_and_leaves_a_device_that_works(home, filled, open_desk):
    sound, chance, kept = filled.read_bytes(), random.Random(0), []
    for _ in range(60):
        start, length = chance.randrange(100, len(sound)), chance.choice([8, 500, 9000])
        damaged = sound[:start] + chance.choice(
            [
                b"",
                *(
                    filler + sound[start + length :]
                    for filler in (bytes(length), chance.randbytes(length))
                ),
            ]
        )
        filled.write_bytes(damaged)
        desk = open_desk("")
        kept += [damaged] * desk.world.store.rescued
        events = desk.ask("list my alarms", "read my parts list", "five minute timer")
        assert not events.of("error") and events.outcomes[-1] == "handled"
        open_desk.stop()
    assert len(kept) > 30
    assert sorted(path.read_bytes() for path in keeping.damaged_files(home)) == sorted(kept)


def test_what_the_damage_spared_is_still_there(home, filled):
    sound, before = filled.read_bytes(), contents(filled)
    page = sound.index(b"part number 1000part") // 4096 * 4096
    filled.write_bytes(sound[:page] + bytes(4096) + sound[page + 4096 :])
    done = run("ask", "--json", "what's the volume")
    assert "30 percent" in done.events.said and "was damaged, and is kept as" in done.stderr
    after = contents(filled)
    assert set(after["items"]) < set(before["items"]) and len(after["items"]) > 1850
    assert all(after[table] == before[table] for table in ("alerts", "memories", "lists"))


def test_a_value_that_makes_no_sense_is_damage_too(home, filled):
    with closing(sqlite3.connect(filled, isolation_level=None)) as db:
        db.execute("UPDATE alerts SET local = 'x' || local WHERE kind = 'alarm'")
        assert not rescue.is_sound(db)
    assert "bread" in run("ask", "--json", "timer status").events.said


def test_damage_under_the_service_is_mended_and_told(home, filled, sound, stack):
    service = Supervised(stack)
    service.expect("READY=1")
    with filled.open("r+b") as file:
        file.write(b"not a database" * 1000)
    assert run("ask", "--json", "five minute timer").events.outcomes == ["error"]
    service.expect("READY=1")
    until(lambda: "saved data was damaged" in run("log").stdout)
    assert run("ask", "--json", "five minute timer").events.outcomes == ["handled"]
    assert keeping.damaged_files(home)[0].read_bytes().startswith(b"not a database")


def test_backup_and_restore_round_trip(home, filled, tmp_path, monkeypatch):
    files = {"config.toml": 'units = "us"\r\n', "plugins/mine.py": "# café"}
    (home / "plugins").mkdir()
    for name, text in (files | {"picovoice.key": "secret"}).items():
        (home / name).write_bytes(text.encode())
    assert run("backup", tmp_path).returncode == 0
    [archive] = tmp_path.glob("deskvoice-*.zip")
    assert stat.S_IMODE(archive.stat().st_mode) == 0o600
    assert_refused(run("backup", archive), "already exists")
    monkeypatch.setenv("DESKVOICE_HOME", str(other := tmp_path / "new device"))
    assert run("restore", archive).returncode == 0
    assert contents(other / "state.db") == contents(filled)
    assert {name: (other / name).read_bytes().decode() for name in files} == files
    assert not (other / "picovoice.key").exists()


def test_restoring_beside_the_service_can_be_undone(home, filled, tmp_path, sound, stack):
    service = Supervised(stack)
    service.expect("READY=1")
    assert run("backup", archive := tmp_path / "b.zip").returncode == 0
    run("ask", "add figs to the shopping list")
    run("mute")
    address = run("console", "--new-token").stdout
    assert "restarting" in run("restore", archive).stdout
    assert "crème fraîche" in shopping() and "figs" not in shopping()
    assert "muted" in run("status").stdout and run("console").stdout[-30:] == address[-30:]
    run("restore", *home.glob("backups/before-restore-*"))
    assert "figs" in shopping()


def test_a_bad_backup_changes_nothing(home, filled, tmp_path):
    backup.write(home, archive := tmp_path / "b.zip")
    whole, before = archive.read_bytes(), filled.read_bytes()
    for content in (b"", b"text", whole[:-100], whole[:200] + bytes(50) + whole[250:]):
        archive.write_bytes(content)
        assert_refused(run("restore", archive), archive, "not a deskvoice backup")
    assert_refused(run("restore", tmp_path / "none.zip"), "none.zip", "No such file")
    assert filled.read_bytes() == before and not (home / "backups").exists()


def test_a_backup_can_write_only_the_homes_own_files(home, filled, tmp_path):
    backup.write(home, archive := tmp_path / "b.zip")
    with zipfile.ZipFile(archive, "a") as more:
        for name in ("../out", "plugins/../../out", "plugins/..", str(tmp_path / "out")):
            more.writestr(name, "x")
    assert run("restore", archive).returncode == 0 and not (tmp_path / "out").exists()


def test_forgetting_everything_takes_the_copies_too(home, filled, open_desk):
    keeping.keep_copy(home, "test")
    assert open_desk("").ask("forget everything", "yes").said.endswith("It's all erased.")
    assert not (home / "backups").exists()


def test_kills_lose_nothing_that_was_acknowledged(home, sound):
    acknowledged, lost = kill_at_random(home, rounds=6)
    assert acknowledged > 10 and lost == []
