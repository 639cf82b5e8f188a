-- Copies a row of each growing table {rows} times, on SQLite or PostgreSQL, for the tests beside this
-- file and for `scripts/bench products wide`. Real calls must have made: one site, audited twice,
-- with one open warning; a finished screenshot; a template, a destination, a client and an API key;
-- and a finished Rig run that had a callback. The copies have lower ids than any real row.

CREATE TEMPORARY TABLE numbers AS
WITH RECURSIVE counted (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM counted WHERE n < {rows})
SELECT n, '00000000-0000-7000-8000-' || substr(CAST(1000000000000 + n AS TEXT), 2) AS copy FROM counted;

INSERT INTO organisations (id, name) SELECT copy, copy FROM numbers;
INSERT INTO people (id, login) SELECT copy, copy FROM numbers;
INSERT INTO memberships (person_id, organisation_id, permissions)
SELECT copy, organisation_id, permissions FROM (SELECT * FROM memberships LIMIT 1) AS one, numbers;
INSERT INTO clients (id, metadata, expires_at)
SELECT copy, replace(metadata, id, copy), expires_at FROM (SELECT * FROM clients LIMIT 1) AS one, numbers;
INSERT INTO connections (id, kind, subject, organisation_id, client_id, client_name, created_at)
SELECT copy, 'person', copy, organisation_id, copy, client_name, created_at
FROM (SELECT * FROM connections LIMIT 1) AS one, numbers;
INSERT INTO grants (id, connection_id, scopes, used_at, expires_at)
SELECT copy, copy, scopes, used_at, expires_at FROM (SELECT * FROM grants ORDER BY id LIMIT 1) AS one, numbers;
INSERT INTO vouchers (hash, grant_id, expires_at) SELECT id, id, expires_at FROM grants JOIN numbers ON id = copy;
INSERT INTO sessions (hash, person_id, expires_at) SELECT id, id, expires_at FROM grants JOIN numbers ON id = copy;
INSERT INTO security_events (id, happened_at, kind, details)
SELECT copy, happened_at, kind, details FROM (SELECT * FROM security_events LIMIT 1) AS one, numbers;
INSERT INTO api_keys (hash, organisation_id, name, created_at)
SELECT copy, organisation_id, copy, created_at FROM (SELECT * FROM api_keys LIMIT 1) AS one, numbers;
INSERT INTO usage (organisation_id, month, connection_id, meter, used, reserved)
SELECT organisation_id, month, copy, meter, used, 0 FROM (SELECT * FROM usage LIMIT 1) AS one, numbers;
INSERT INTO blobs (name, expires_at) SELECT copy, expires_at FROM (SELECT * FROM blobs LIMIT 1) AS one, numbers;

-- Every other job has ended, and the rest are other organisations' and wait for a later attempt.
INSERT INTO jobs (id, queue, organisation_id, connection_id, group_id, status, details, output, committed,
    attempts, due_at, created_at, finished_at)
SELECT copy, queue, CASE n % 2 WHEN 0 THEN organisation_id ELSE copy END, connection_id, copy,
    CASE n % 2 WHEN 0 THEN status ELSE 'queued' END, details, output, committed, attempts,
    due_at + 86400000, created_at, CASE n % 2 WHEN 0 THEN finished_at END
FROM (SELECT * FROM jobs WHERE queue = 'render' AND status = 'succeeded' LIMIT 1) AS one, numbers;
INSERT INTO render_templates
SELECT copy, organisation_id, copy, html, width, height, revision
FROM (SELECT * FROM render_templates LIMIT 1) AS one, numbers;
INSERT INTO render_destinations
SELECT copy, organisation_id, name, target, failures, created_at
FROM (SELECT * FROM render_destinations LIMIT 1) AS one, numbers;
INSERT INTO render_cache
SELECT organisation_id, copy, output, expires_at + 86400 FROM (SELECT * FROM render_cache LIMIT 1) AS one, numbers;

-- An organisation may have 250 sites. The audits and findings are all the real site's.
INSERT INTO audit_sites
SELECT copy, organisation_id, copy, replace(replace(document, id, copy), '"name":"' || name, '"name":"' || copy)
FROM (SELECT * FROM audit_sites LIMIT 1) AS one, numbers WHERE n < 250;
INSERT INTO audit_rules
SELECT copy, version, organisation_id, copy, replace(document, lineage_id, copy)
FROM (SELECT * FROM audit_rules LIMIT 1) AS one, numbers;
INSERT INTO audit_audits
SELECT copy, organisation_id, site_id, number + n, site_number + n, is_over, captured,
    replace(document, id, copy), bundle, bundle_bytes, bundle_expires_at
FROM (SELECT * FROM audit_audits WHERE number = 2) AS one, numbers;
UPDATE audit_days SET audits = audits + {rows} WHERE day = (SELECT MAX(day) FROM audit_days WHERE audits > 0);
UPDATE audit_days SET expiring_bytes = expiring_bytes + {rows} * (SELECT bundle_bytes FROM audit_audits WHERE number = 2)
WHERE day = (SELECT MAX(day) FROM audit_days);
INSERT INTO audit_finding_events
SELECT finding_id, number + n, is_sighting, document
FROM (SELECT * FROM audit_finding_events WHERE number = 2) AS one, numbers;
-- The oldest are the rare ones: 25 acknowledged and critical, and then 25 resolved.
INSERT INTO audit_findings
SELECT copy, organisation_id, site_id, copy, rule_lineage_id, new_state, new_severity, n, accepted_risk_until,
    replace(replace(replace(document, id, copy), '"open"', '"' || new_state || '"'), '"warning"', '"' || new_severity || '"')
FROM (SELECT * FROM audit_findings LIMIT 1) AS one, (
    SELECT n, copy, CASE WHEN n <= 25 THEN 'acknowledged' WHEN n <= 50 THEN 'resolved' ELSE 'open' END AS new_state,
        CASE WHEN n <= 25 THEN 'critical' ELSE 'warning' END AS new_severity
    FROM numbers) AS classes;
DELETE FROM audit_finding_counts;
INSERT INTO audit_finding_counts
SELECT organisation_id, site_id, state, severity, COUNT(*) FROM audit_findings
GROUP BY organisation_id, site_id, state, severity;

INSERT INTO rig_projects
SELECT copy, organisation_id, copy, replace(record, id, copy) FROM (SELECT * FROM rig_projects LIMIT 1) AS one, numbers;
-- The real project gets the oldest 60 suites.
INSERT INTO rig_suites
SELECT copy, organisation_id, CASE WHEN n <= 60 THEN project_id ELSE copy END, copy,
    replace(replace(record, id, copy), project_id, CASE WHEN n <= 60 THEN project_id ELSE copy END)
FROM (SELECT * FROM rig_suites LIMIT 1) AS one, numbers;
INSERT INTO rig_versions SELECT copy, copy, version, record FROM (SELECT * FROM rig_versions LIMIT 1) AS one, numbers;
INSERT INTO rig_runs
SELECT copy, organisation_id, status, expires_at, replace(record, id, copy)
FROM (SELECT * FROM rig_runs WHERE status = 'finished' LIMIT 1) AS one, numbers;
INSERT INTO rig_resources SELECT copy, name, place, copy, record FROM (SELECT * FROM rig_resources LIMIT 1) AS one, numbers;
INSERT INTO rig_events SELECT copy, sequence, copy, type, record FROM (SELECT * FROM rig_events LIMIT 1) AS one, numbers;
INSERT INTO rig_payloads SELECT copy, sequence, record FROM (SELECT * FROM rig_payloads LIMIT 1) AS one, numbers;
