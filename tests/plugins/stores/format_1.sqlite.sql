BEGIN TRANSACTION;
CREATE TABLE saywell_catalogues (version TEXT PRIMARY KEY, responses BLOB NOT NULL, rules BLOB NOT NULL);
INSERT INTO "saywell_catalogues" VALUES('c1',CAST('["79864b3a5608"]' AS BLOB),CAST('[{"id":"parcels","content":"Look it up","canned_responses":["due"],"disclosures":[]}]' AS BLOB));
CREATE TABLE saywell_customers (id TEXT PRIMARY KEY, body BLOB NOT NULL);
INSERT INTO "saywell_customers" VALUES('zo\xeb',CAST('{"id":"zoë","name":"Zoë","locale":"fr","metadata":{"crm":7}}' AS BLOB));
CREATE TABLE saywell_events (
    session BIGINT NOT NULL REFERENCES saywell_sessions ON DELETE CASCADE,
    position BIGINT NOT NULL,
    idempotency_key TEXT,
    body BLOB NOT NULL,
    PRIMARY KEY (session, position)
);
INSERT INTO "saywell_events" VALUES(1,0,'k',CAST('{"offset":0,"created_at":"2027-01-02T09:30:00+00:00","turn_id":null,"source":"customer","text":"Où est 4471 ?","author":null,"idempotency_key":"k","kind":"message"}' AS BLOB));
INSERT INTO "saywell_events" VALUES(1,1,NULL,CAST('{"offset":1,"created_at":"2027-01-02T09:30:00+00:00","turn_id":null,"message_offset":0,"categories":["spam"],"kind":"flagged"}' AS BLOB));
INSERT INTO "saywell_events" VALUES(1,2,NULL,CAST('{"offset":2,"created_at":"2027-01-02T09:30:00+00:00","turn_id":null,"name":"find","arguments":{"id":4471},"idempotency_key":"t","kind":"tool_started"}' AS BLOB));
INSERT INTO "saywell_events" VALUES(1,3,NULL,CAST('{"offset":3,"created_at":"2027-01-02T09:30:00+00:00","turn_id":null,"name":"find","arguments":{},"idempotency_key":"","status":"succeeded","data":[1],"fields":{"eta":"Friday"},"canned_responses":[],"disclosures":[],"hand_off":false,"kind":"tool_finished"}' AS BLOB));
INSERT INTO "saywell_events" VALUES(1,4,NULL,CAST('{"offset":4,"created_at":"2027-01-02T09:30:00+00:00","turn_id":"t1","text":"Due Friday.","kind":"fragment"}' AS BLOB));
INSERT INTO "saywell_events" VALUES(1,5,NULL,CAST('{"offset":5,"created_at":"2027-01-02T09:30:00+00:00","turn_id":null,"mode":"staff","kind":"handoff"}' AS BLOB));
INSERT INTO "saywell_events" VALUES(1,6,NULL,CAST('{"offset":6,"created_at":"2027-01-02T09:30:00+00:00","turn_id":null,"status":"ready","outcome":"handed_off","kind":"status"}' AS BLOB));
CREATE TABLE saywell_format (version INTEGER PRIMARY KEY);
INSERT INTO "saywell_format" VALUES(1);
CREATE TABLE saywell_pending_uses (
    record INTEGER PRIMARY KEY REFERENCES saywell_records ON DELETE CASCADE,
    body BLOB NOT NULL
);
INSERT INTO "saywell_pending_uses" VALUES(2,CAST('[[1095958305116688952,748635084962479879]]' AS BLOB));
CREATE TABLE saywell_records (
    number INTEGER PRIMARY KEY,
    turn_id TEXT NOT NULL UNIQUE,
    session BIGINT NOT NULL REFERENCES saywell_sessions ON DELETE CASCADE,
    body BLOB NOT NULL
);
INSERT INTO "saywell_records" VALUES(1,'t1',1,CAST('{"turn_id":"t1","session_id":"s","agent_id":"ada","catalogue_version":"c1","started_at":"2027-01-02T09:30:00+00:00","duration":0.0,"effort":"medium","question":"","text":"","outcome":"handed_off","error":null,"retries":0,"early_starts":[],"rules":[{"id":"parcels","shown":false,"matched":true,"reason":"model"}],"shortlists":[{"reader":"writer","circumstances":{"today":"2027-01-02","locales":[],"matched":[],"fields":["eta"],"disputed":[],"said":[],"exact_only":false,"ungoverned_only":false},"limit":10,"ranked":true,"shown":[{"id":"due","version":"v1","text":"Due Friday.","tier":"rule","score":0.5}],"runners_up":[["late",0.25]],"unrenderable":[]}],"fields":[{"name":"eta","value":"Friday","source":"find"}],"calls":[{"route":"react","provider":"compatible","model":null,"started":0.5,"duration":0.0,"status":"discarded","error":null,"usage":{"input_tokens":9,"cached_tokens":0,"cache_write_tokens":0,"output_tokens":0,"reasoning_tokens":0},"sections":[]}],"tools":[{"name":"find","arguments":{"id":4471},"status":"succeeded","started":1.0,"duration":0.0,"data":null,"error":null}],"drafts":[{"text":"Due at noon.","tool_calls":[],"reviewers":[],"findings":[],"violations":[{"kind":"fact","rule":"no source","quote":"at noon"}],"corrected_reasoning":""}],"inserted":[],"overrides":[{"section":"task","builder":"formal","template":null}],"warnings":[]}' AS BLOB));
INSERT INTO "saywell_records" VALUES(2,'t2',1,CAST('{"turn_id":"t2","session_id":"s","agent_id":"ada","catalogue_version":"","started_at":"2027-01-02T09:30:00+00:00","duration":0.0,"effort":"medium","question":"","text":"","outcome":null,"error":null,"retries":0,"early_starts":[],"rules":[],"shortlists":[],"fields":[],"calls":[],"tools":[],"drafts":[],"inserted":[{"text":"","id":"due","version":"v1","approved_by":null}],"overrides":[],"warnings":[]}' AS BLOB));
CREATE TABLE saywell_responses (version TEXT PRIMARY KEY, body BLOB NOT NULL);
INSERT INTO "saywell_responses" VALUES('79864b3a5608',CAST('{"template":"Due {{ eta }}.","id":"due","note":null,"signals":["when"],"field_dependencies":[],"exact":false,"once_per_session":false,"only_with_policy":false,"locale":null,"variant_of":null,"valid_from":"2027-01-02","valid_until":null,"approved_by":null,"placeholders":[],"origin":null}' AS BLOB));
CREATE TABLE saywell_sessions (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    agent_id TEXT NOT NULL,
    customer_id TEXT REFERENCES saywell_customers,
    created_at DOUBLE PRECISION NOT NULL,
    last_event_at DOUBLE PRECISION,
    next_offset BIGINT NOT NULL DEFAULT 0,
    awaiting_reply BOOLEAN NOT NULL DEFAULT FALSE,
    worker BIGINT,
    ousted_worker BIGINT,
    info BLOB NOT NULL,
    working_set BLOB,
    said BLOB,
    summary BLOB
);
INSERT INTO "saywell_sessions" VALUES(1,'s','ada','zo\xeb',1798882200.0,1798882200.0,7,1,384261122067494479,NULL,CAST('{"id":"s","agent_id":"ada","customer_id":"zoë","created_at":"2027-01-02T09:30:00+00:00","title":"Parcel","locale":null,"metadata":{},"mode":"staff"}' AS BLOB),CAST('["parcels"]' AS BLOB),CAST('["welcome"]' AS BLOB),CAST('{"text":"A late parcel.","up_to":2}' AS BLOB));
CREATE TABLE saywell_usage (
    day TEXT NOT NULL,
    agent_id TEXT NOT NULL,
    route TEXT NOT NULL,
    model TEXT NOT NULL,
    calls BIGINT NOT NULL,
    input_tokens BIGINT NOT NULL,
    cached_tokens BIGINT NOT NULL,
    cache_write_tokens BIGINT NOT NULL,
    output_tokens BIGINT NOT NULL,
    reasoning_tokens BIGINT NOT NULL,
    cost DOUBLE PRECISION,
    PRIMARY KEY (day, agent_id, route, model)
);
INSERT INTO "saywell_usage" VALUES('2027-01-02','ada','react','m',2,9,0,0,0,0,0.5);
CREATE TABLE saywell_uses (
    record BIGINT NOT NULL REFERENCES saywell_records ON DELETE CASCADE,
    response BIGINT NOT NULL,
    version BIGINT NOT NULL,
    PRIMARY KEY (record, response, version)
) WITHOUT ROWID;
INSERT INTO "saywell_uses" VALUES(1,1095958305116688952,748635084962479879);
CREATE TABLE saywell_variables (
    customer_id TEXT NOT NULL REFERENCES saywell_customers ON DELETE CASCADE,
    agent_id TEXT NOT NULL,
    name TEXT NOT NULL,
    body BLOB NOT NULL,
    PRIMARY KEY (customer_id, agent_id, name)
);
INSERT INTO "saywell_variables" VALUES('zo\xeb','ada','plan',CAST('"gold"' AS BLOB));
CREATE INDEX saywell_sessions_by_age ON saywell_sessions (created_at, number);
CREATE INDEX saywell_sessions_by_agent ON saywell_sessions (agent_id, created_at, number);
CREATE INDEX saywell_sessions_by_customer ON saywell_sessions (customer_id, created_at, number);
CREATE INDEX saywell_sessions_awaiting ON saywell_sessions (number) WHERE awaiting_reply;
CREATE UNIQUE INDEX saywell_events_by_key ON saywell_events (session, idempotency_key)
    WHERE idempotency_key IS NOT NULL;
CREATE INDEX saywell_records_by_session ON saywell_records (session, number);
CREATE INDEX saywell_uses_by_response ON saywell_uses (response, record);
CREATE INDEX saywell_uses_by_version ON saywell_uses (version, record);
COMMIT;
