"""The incident log's tables, as the steps that lead from one format to the next."""

import sqlite3

APPLICATION_ID = int.from_bytes(b"YBEV", "big")

STEPS = (
    f"""
    CREATE TABLE events (
        number INTEGER PRIMARY KEY, alert_id TEXT NOT NULL, kind TEXT NOT NULL, time_s REAL NOT NULL,
        alert_json TEXT NOT NULL, datum_json TEXT NOT NULL
    );
    CREATE INDEX events_by_alert ON events (alert_id, number);
    CREATE TABLE chips (alert_id TEXT PRIMARY KEY, jpeg BLOB NOT NULL);
    CREATE TABLE zones (name TEXT NOT NULL, corners_json TEXT NOT NULL);
    PRAGMA application_id = {APPLICATION_ID};
    """,
    # Format 1 kept one picture for each alert: that of its last raising or resighting.
    """
    ALTER TABLE events ADD COLUMN resume_json TEXT NOT NULL DEFAULT 'null';
    CREATE TABLE runs (id TEXT PRIMARY KEY, started_s REAL NOT NULL, alive_s REAL NOT NULL);
    CREATE TABLE notes (
        number INTEGER PRIMARY KEY, time_s REAL NOT NULL, kind TEXT NOT NULL, subject TEXT NOT NULL,
        text TEXT NOT NULL, source TEXT NOT NULL
    );
    CREATE TABLE search_notes (number INTEGER PRIMARY KEY, note_json TEXT NOT NULL);
    CREATE TABLE sightings (
        number INTEGER PRIMARY KEY, alert_id TEXT NOT NULL, time_s REAL NOT NULL, camera_id TEXT NOT NULL,
        position_json TEXT NOT NULL, box_json TEXT NOT NULL, jpeg BLOB NOT NULL
    );
    CREATE INDEX sightings_by_alert ON sightings (alert_id, number);
    INSERT INTO sightings
        SELECT NULL, chips.alert_id, COALESCE(time_s, 0), '', COALESCE(json_extract(alert_json, '$.position'), 'null'),
            COALESCE(json_extract(alert_json, '$.chip_box_xyxy'), 'null'), jpeg
        FROM chips LEFT JOIN events ON number = (
            SELECT number FROM events WHERE alert_id = chips.alert_id AND json_valid(alert_json)
            ORDER BY kind IN ('raised', 'resighted') DESC, number DESC LIMIT 1
        );
    DROP TABLE chips;
    UPDATE events SET alert_json = json_set(alert_json, '$.camera_id', '')
        WHERE CASE WHEN json_valid(alert_json) THEN json_extract(alert_json, '$.chip_box_xyxy') END IS NOT NULL;
    """,
)
FORMAT_VERSION = len(STEPS)


def upgrade(database: sqlite3.Connection, version: int) -> None:
    """Takes a log of that format, or an empty file for 0, to the current format: wholly or not at all."""
    if version < FORMAT_VERSION:
        steps = "".join(STEPS[version:])
        database.executescript(f"BEGIN IMMEDIATE; {steps} PRAGMA user_version = {FORMAT_VERSION}; COMMIT;")
