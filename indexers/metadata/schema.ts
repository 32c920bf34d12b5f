import { GRAPH_SCHEMA } from "../graph/store.js";

/** Raise this with any change to the tables, or to what is derived from a note. The index is then built afresh. */
export const METADATA_VERSION = "10";

export const METADATA_SCHEMA = `
  CREATE TABLE notes (
    row INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, key TEXT NOT NULL,
    stamp TEXT NOT NULL, edition TEXT NOT NULL,
    created TEXT, day TEXT NOT NULL, time TEXT NOT NULL, saved TEXT NOT NULL, expires TEXT, expires_at TEXT,
    retired TEXT, superseded_by INTEGER
  );
  CREATE INDEX notes_by_key ON notes (key);
  CREATE INDEX notes_stale ON notes (path) WHERE stamp = 'stale';
  CREATE INDEX notes_by_time ON notes (time);
  CREATE INDEX notes_by_saved ON notes (saved);
  CREATE INDEX notes_by_created ON notes (created, time);
  CREATE INDEX notes_retired ON notes (retired) WHERE retired IS NOT NULL;
  CREATE INDEX notes_expiring ON notes (expires_at) WHERE expires_at IS NOT NULL;
  CREATE TABLE records (note INTEGER PRIMARY KEY, record TEXT NOT NULL);
  CREATE TABLE sections (id INTEGER PRIMARY KEY, passages TEXT NOT NULL);

  CREATE TABLE facets (facet TEXT, note INTEGER, PRIMARY KEY (facet, note)) WITHOUT ROWID;
  CREATE INDEX facets_by_note ON facets (note);

  CREATE TABLE edges (source INTEGER NOT NULL, relation TEXT NOT NULL, reference TEXT NOT NULL, name TEXT NOT NULL, target INTEGER);
  CREATE INDEX edges_by_source ON edges (source);
  CREATE INDEX edges_by_name ON edges (name);
  CREATE INDEX edges_by_target ON edges (target) WHERE target IS NOT NULL;
  -- Names whose edges wait for the end of a scan.
  CREATE TABLE unresolved (name TEXT PRIMARY KEY) WITHOUT ROWID;

  -- One row for each note, moved to the end when the note changes, so the feed grows with the notes and not with time.
  CREATE TABLE feed (seq INTEGER PRIMARY KEY AUTOINCREMENT, note INTEGER NOT NULL UNIQUE);
  CREATE TABLE problems (path TEXT, kind TEXT, message TEXT NOT NULL, PRIMARY KEY (path, kind));

  CREATE TABLE events (
    seq INTEGER PRIMARY KEY, id TEXT NOT NULL UNIQUE, file TEXT NOT NULL,
    event TEXT NOT NULL, note TEXT, run TEXT, entry TEXT NOT NULL
  );
  CREATE INDEX events_by_file ON events (file);
  CREATE INDEX events_by_event ON events (event);
  CREATE INDEX events_by_note ON events (note) WHERE note IS NOT NULL;
  CREATE INDEX events_by_run ON events (run) WHERE run IS NOT NULL;
  CREATE INDEX events_by_scope ON events (entry ->> 'scope');
  CREATE TABLE standings (key TEXT PRIMARY KEY, standing TEXT NOT NULL) WITHOUT ROWID;
  ${GRAPH_SCHEMA};

  INSERT INTO state VALUES ('epoch', json_quote(lower(hex(randomblob(6)))))`;
