-- The keys that download evidence. Only a key's SHA-256 is kept. Times are Unix seconds.
CREATE TABLE api_keys (
    hash TEXT PRIMARY KEY,
    organisation_id TEXT NOT NULL,
    name TEXT NOT NULL,
    created_at BIGINT NOT NULL,
    UNIQUE (organisation_id, name)
);
