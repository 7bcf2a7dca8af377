"""The database's formats."""

# Format N is the first N of these. A released one is never edited.
MIGRATIONS = (
    """
    CREATE TABLE site (log TEXT NOT NULL, gallery_version INTEGER NOT NULL);
    INSERT INTO site VALUES (hex(randomblob(13)), 0);
    CREATE TABLE people (
        id TEXT PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        enrolled_at REAL NOT NULL,
        expires_at REAL
    );
    CREATE TABLE walks (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        basis TEXT NOT NULL,
        enrolled_at REAL NOT NULL,
        digest TEXT NOT NULL,
        periods INTEGER NOT NULL,
        headings TEXT NOT NULL,
        geometry TEXT NOT NULL,
        silhouettes BLOB NOT NULL,
        UNIQUE (person_id, digest)
    );
    CREATE INDEX walks_by_digest ON walks (digest);
    CREATE TABLE embeddings (
        walk_id INTEGER PRIMARY KEY REFERENCES walks ON DELETE CASCADE,
        model TEXT NOT NULL,
        headings BLOB NOT NULL,
        paces BLOB NOT NULL,
        vectors BLOB NOT NULL
    );
    CREATE TABLE events (
        sequence INTEGER PRIMARY KEY AUTOINCREMENT,
        id TEXT NOT NULL,
        key TEXT NOT NULL UNIQUE,
        type TEXT NOT NULL,
        source TEXT NOT NULL,
        time REAL NOT NULL,
        person_id TEXT REFERENCES people ON DELETE SET NULL,
        gallery_version INTEGER,
        data TEXT NOT NULL
    );
    CREATE INDEX events_by_person ON events (person_id) WHERE person_id IS NOT NULL
    """,
    """
    CREATE TABLE faces (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        person_id TEXT NOT NULL REFERENCES people ON DELETE CASCADE,
        basis TEXT NOT NULL,
        enrolled_at REAL NOT NULL,
        digest TEXT NOT NULL UNIQUE,
        eyes_apart REAL NOT NULL,
        chip BLOB NOT NULL
    );
    CREATE INDEX faces_by_person ON faces (person_id);
    ALTER TABLE site ADD retained_from REAL NOT NULL DEFAULT 0;
    ALTER TABLE site ADD swept_at REAL NOT NULL DEFAULT 0;
    ALTER TABLE site ADD restored_at_sequence INTEGER NOT NULL DEFAULT 0;
    ALTER TABLE site ADD first_log TEXT;
    UPDATE site SET first_log = log, retained_from = strftime('%s'), swept_at = strftime('%s');
    ALTER TABLE events ADD camera TEXT;
    ALTER TABLE events ADD review TEXT;
    ALTER TABLE events ADD held INTEGER NOT NULL DEFAULT 0;
    UPDATE events SET camera = json_extract(data, '$.camera');
    DROP INDEX events_by_person;
    CREATE INDEX events_by_person ON events (person_id, sequence, camera, type)
        WHERE person_id IS NOT NULL;
    CREATE INDEX events_by_camera ON events (camera);
    CREATE INDEX events_by_type ON events (type);
    CREATE INDEX events_by_camera_and_type ON events (camera, type);
    CREATE INDEX events_by_time ON events (time);
    CREATE INDEX events_by_review ON events (review, sequence, type, camera)
        WHERE review IS NOT NULL;
    CREATE INDEX events_held ON events (sequence) WHERE held;
    CREATE TABLE stills (
        sequence INTEGER PRIMARY KEY REFERENCES events ON DELETE CASCADE,
        time REAL NOT NULL,
        jpeg BLOB NOT NULL
    );
    CREATE INDEX stills_by_time ON stills (time);
    CREATE TABLE accounts (
        kind TEXT NOT NULL,
        name TEXT NOT NULL COLLATE NOCASE,
        role TEXT NOT NULL,
        hash TEXT NOT NULL UNIQUE,
        added_at REAL NOT NULL,
        PRIMARY KEY (kind, name)
    );
    CREATE TABLE sessions (
        hash TEXT PRIMARY KEY,
        account TEXT NOT NULL REFERENCES accounts (hash) ON DELETE CASCADE,
        expires_at REAL NOT NULL
    );
    CREATE TABLE audit (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        time REAL NOT NULL,
        actor TEXT NOT NULL,
        action TEXT NOT NULL,
        person_id TEXT,
        detail TEXT NOT NULL
    );
    CREATE INDEX audit_by_time ON audit (time);
    CREATE TABLE edge_tracks (
        track TEXT PRIMARY KEY,
        camera TEXT NOT NULL,
        instance TEXT NOT NULL,
        first_seen REAL NOT NULL,
        last_seen REAL NOT NULL,
        found_in_view INTEGER NOT NULL,
        original TEXT
    );
    CREATE INDEX edge_tracks_by_time ON edge_tracks (camera, last_seen);
    CREATE INDEX edge_tracks_by_original ON edge_tracks (original) WHERE original IS NOT NULL;
    CREATE TABLE cursors (sink TEXT PRIMARY KEY, sequence INTEGER NOT NULL)
    """,
)
