-- Format 7's own tables, filled with those rows and columns of 8.sql that it has.
BEGIN TRANSACTION;
CREATE TABLE drumlin_dead_letters (
      environment TEXT NOT NULL, table_name TEXT NOT NULL, id TEXT NOT NULL,
      source TEXT NOT NULL, line BIGINT NOT NULL, byte_offset BIGINT NOT NULL,
      code TEXT NOT NULL, reason TEXT NOT NULL, raw TEXT NOT NULL, kept_at TEXT NOT NULL,
      PRIMARY KEY (environment, table_name, id));
INSERT INTO "drumlin_dead_letters" VALUES('prod','raw.customers','1c8beefb0f374f3e7f44ea1e96168535','a.jsonl',3,54,'feed.bad-json','the line is not JSON: a string is not closed','{"id": "%C3%A9','2027-01-08T12:12:18.025991Z');
CREATE TABLE drumlin_environments (environment TEXT PRIMARY KEY, id TEXT NOT NULL);
INSERT INTO "drumlin_environments" VALUES('prod','b613acc43d2be8e8');
CREATE TABLE drumlin_fields (
      environment TEXT NOT NULL, table_name TEXT NOT NULL, id TEXT NOT NULL,
      field TEXT NOT NULL, column_name TEXT NOT NULL, text_use TEXT NOT NULL, awaited TEXT NOT NULL,
      PRIMARY KEY (environment, table_name, id));
INSERT INTO "drumlin_fields" VALUES('prod','raw.customers','062b71051d0fa71ed2f3fc1030908c94','Seat count','Seat_count','any','');
INSERT INTO "drumlin_fields" VALUES('prod','raw.customers','aa667553259dc3e4d2a44dfe8653ba83','id','id','any','');
CREATE TABLE drumlin_format (part TEXT PRIMARY KEY, version INTEGER NOT NULL);
INSERT INTO "drumlin_format" VALUES('core',7);
INSERT INTO "drumlin_format" VALUES('feeds',2);
INSERT INTO "drumlin_format" VALUES('registry',5);
INSERT INTO "drumlin_format" VALUES('sandboxes',1);
INSERT INTO "drumlin_format" VALUES('watch',1);
CREATE TABLE drumlin_ledger (
  environment TEXT NOT NULL, number BIGINT NOT NULL, table_name TEXT NOT NULL,
  recorded_at TEXT NOT NULL, document TEXT NOT NULL,
  PRIMARY KEY (environment, number));
INSERT INTO "drumlin_ledger" VALUES('prod',1,'{"name":"customers","schema":"raw"}','2027-01-08T12:12:17.863200Z','{"actor":"loader","changes":[{"change_class":"additive","kind":"create_table","reason":"the table does not exist"}],"checks":[{"detail":"found 0","name":"no gap remains"}],"event":"applied","milliseconds":243,"origin":{"kind":"feed","name":"raw.customers"},"plan_id":"fb7ea4e5b16f","sql":["CREATE SCHEMA IF NOT EXISTS raw","CREATE TABLE raw.customers (\n  id BIGINT NOT NULL,\n  Seat_count BIGINT,\n  _extra JSON\n)"],"table":{"name":"customers","schema":"raw"},"why":"default: additive changes apply"}');
CREATE TABLE drumlin_leftovers (
  environment TEXT NOT NULL, table_name TEXT NOT NULL, statements TEXT NOT NULL,
  PRIMARY KEY (environment, table_name));
CREATE TABLE drumlin_plans (
  environment TEXT NOT NULL, id TEXT NOT NULL, table_name TEXT NOT NULL, turn BIGINT NOT NULL,
  status TEXT NOT NULL, ending TEXT NOT NULL, keeps_columns INTEGER NOT NULL,
  proposed_by TEXT NOT NULL, proposed_at TEXT NOT NULL, decided_by TEXT NOT NULL,
  step INTEGER NOT NULL, bucket INTEGER NOT NULL, problem TEXT, document TEXT NOT NULL,
  PRIMARY KEY (environment, id));
INSERT INTO "drumlin_plans" VALUES('prod','fb7ea4e5b16f','{"name":"customers","schema":"raw"}',2,'applied','applied',0,'loader','2027-01-08T12:12:17.520420Z','',2,0,NULL,'{"changes":[{"change_class":"additive","kind":"create_table","reason":"the table does not exist"}],"copies":[{"name":"customers__aside_b93c","schema":"raw"}],"id":"fb7ea4e5b16f","origin":{"kind":"feed","name":"raw.customers"},"request":{"need":{"columns":[{"name":"id","nullable":false,"reason":"new field at a.jsonl:1","type":{"bits":64,"kind":"integer"}},{"name":"Seat_count","reason":"new field at a.jsonl:1","type":{"bits":64,"kind":"integer"}},{"name":"_extra","reason":"holds the values that have no column yet","type":{"kind":"json"}}],"key":["id"],"origin":{"kind":"feed","name":"raw.customers"},"table":{"name":"customers","schema":"raw"}}},"steps":[{"actions":[{"sql":"CREATE SCHEMA IF NOT EXISTS raw","unless":"SELECT count(*) FROM duckdb_schemas() WHERE database_name = current_database() AND lower(schema_name) = lower(''raw'')"}],"title":"create the schema if it is missing"},{"actions":[{"done":[{"table":{"name":"customers","schema":"raw"}}],"sql":"CREATE TABLE raw.customers (\n  id BIGINT NOT NULL,\n  Seat_count BIGINT,\n  _extra JSON\n)"}],"aside":{"name":"customers__aside_b93c","schema":"raw"},"title":"create the table","undo":[{"done":[{"present":false,"table":{"name":"customers","schema":"raw"}},{"table":{"name":"customers__aside_b93c","schema":"raw"}}],"sql":"ALTER TABLE raw.customers RENAME TO customers__aside_b93c"},{"done":[{"present":false,"table":{"name":"customers__aside_b93c","schema":"raw"}}],"sql":"DROP TABLE IF EXISTS raw.customers__aside_b93c","unless":"SELECT count(*) FROM raw.customers__aside_b93c WHERE 1 = 1"}]}],"table":{"name":"customers","schema":"raw"},"verdict":{"rule":"default: additive changes apply"}}');
INSERT INTO "drumlin_plans" VALUES('prod','948026a39267','{"name":"customers","schema":"raw"}',3,'pending','none',1,'loader','2027-01-08T12:12:19.234093Z','',0,0,NULL,'{"changes":[{"change_class":"breaking","column":"Seat_count","from":"BIGINT","kind":"convert_column","reason":"text in BIGINT at b.jsonl:1","to":"VARCHAR"}],"copies":[{"name":"customers__aside_a2f3","schema":"raw"}],"id":"948026a39267","kept":[{"name":"Seat_count__old","successor":"Seat_count"}],"origin":{"kind":"feed","name":"raw.customers"},"request":{"need":{"columns":[{"name":"Seat_count","reason":"text in BIGINT at b.jsonl:1","type":{"kind":"text"}}],"key":["id"],"origin":{"kind":"feed","name":"raw.customers"},"table":{"name":"customers","schema":"raw"}}},"steps":[{"actions":[{"code":"migrate.values-do-not-convert","kind":"check","problem":"values of Seat_count that VARCHAR cannot hold","sql":"SELECT count(*) FROM raw.customers\nWHERE (Seat_count IS NOT NULL AND ((CAST(Seat_count AS VARCHAR)) IS NULL))"}],"title":"check that every value of Seat_count converts"},{"actions":[{"sql":"ALTER TABLE raw.customers ADD COLUMN IF NOT EXISTS Seat_count__new VARCHAR"}],"aside":{"name":"customers__aside_a2f3","schema":"raw"},"atomic":true,"detached_kinds":["index"],"detaches":"Seat_count__new","done":[{"column":"Seat_count__new","table":{"name":"customers","schema":"raw"}}],"hazards":["writers that give no column list will have a column too few"],"title":"add Seat_count__new beside Seat_count","undo":[{"done":[{"table":{"name":"customers__aside_a2f3","schema":"raw"}},{"column":"Seat_count__new","present":false,"table":{"name":"customers","schema":"raw"}}],"sql":"CREATE TABLE raw.customers__aside_a2f3 AS\nSELECT * FROM raw.customers\nWHERE (Seat_count__new IS NOT NULL AND (Seat_count__new IS DISTINCT FROM CAST(Seat_count AS VARCHAR)))"},{"done":[{"column":"Seat_count__new","present":false,"table":{"name":"customers","schema":"raw"}}],"sql":"ALTER TABLE raw.customers DROP COLUMN Seat_count__new"},{"done":[{"present":false,"table":{"name":"customers__aside_a2f3","schema":"raw"}}],"sql":"DROP TABLE IF EXISTS raw.customers__aside_a2f3","unless":"SELECT count(*) FROM raw.customers__aside_a2f3 WHERE (Seat_count__new IS NOT NULL AND (Seat_count__new IS DISTINCT FROM CAST(Seat_count AS VARCHAR)))"}],"undone":[{"column":"Seat_count__new","present":false,"table":{"name":"customers","schema":"raw"}}]},{"actions":[{"sql":"UPDATE raw.customers\nSET Seat_count__new = CAST(Seat_count AS VARCHAR)\nWHERE (Seat_count__new IS DISTINCT FROM CAST(Seat_count AS VARCHAR)) AND abs(hash(id) % 100) < 5"},{"kind":"canary"}],"title":"fill Seat_count__new for 5% of the keys, as a canary"},{"actions":[{"bucket":"abs(hash(id) % 100)","kind":"backfill","sql":"UPDATE raw.customers\nSET Seat_count__new = CAST(Seat_count AS VARCHAR)\nWHERE (Seat_count__new IS DISTINCT FROM CAST(Seat_count AS VARCHAR))"}],"hazards":["rewrite: rows are written again"],"rewrites":true,"title":"backfill Seat_count__new"},{"actions":[{"code":"migrate.copy-differs","kind":"check","problem":"rows where Seat_count__new does not match Seat_count","sql":"SELECT count(*) FROM raw.customers\nWHERE (Seat_count__new IS DISTINCT FROM CAST(Seat_count AS VARCHAR)) OR (Seat_count IS NOT NULL AND ((CAST(Seat_count AS VARCHAR)) IS NULL))"},{"sql":"ALTER TABLE raw.customers RENAME COLUMN Seat_count TO Seat_count__old"},{"sql":"ALTER TABLE raw.customers RENAME COLUMN Seat_count__new TO Seat_count"}],"atomic":true,"detached_kinds":["view","key","index","grant","index"],"detaches":"Seat_count","done":[{"column":"Seat_count__old","table":{"name":"customers","schema":"raw"}}],"title":"switch Seat_count to the new column","undo":[{"sql":"ALTER TABLE raw.customers RENAME COLUMN Seat_count TO Seat_count__new"},{"sql":"ALTER TABLE raw.customers RENAME COLUMN Seat_count__old TO Seat_count"}],"undone":[{"column":"Seat_count__old","present":false,"table":{"name":"customers","schema":"raw"}}]},{"title":"keep the old values in Seat_count__old","undo":[{"sql":"UPDATE raw.customers\nSET Seat_count__old = CASE WHEN NOT (Seat_count IS NOT NULL AND ((regexp_replace(CAST(TRY_CAST(Seat_count AS BIGINT) AS VARCHAR), ''[.]0*$|([.][0-9]*[1-9])0+$'', ''\\1'') IS DISTINCT FROM regexp_replace(Seat_count, ''[.]0*$|([.][0-9]*[1-9])0+$'', ''\\1'')))) THEN TRY_CAST(Seat_count AS BIGINT) END\nWHERE (Seat_count IS DISTINCT FROM CAST(Seat_count__old AS VARCHAR))"}]}],"subject":"convert_column Seat_count VARCHAR","table":{"name":"customers","schema":"raw"},"verdict":{"decision":"review","rule":"default: a breaking change needs review"}}');
INSERT INTO "drumlin_plans" VALUES('prod','40fdafaa39b4','{"name":"numbers","schema":"marts"}',4,'pending','none',0,'loader','2027-01-08T12:12:22.568630Z','',0,0,NULL,'{"changes":[{"change_class":"additive","kind":"create_table","reason":"the table does not exist"}],"copies":[{"name":"numbers__aside_2eff","schema":"marts"}],"id":"40fdafaa39b4","origin":{"name":"numbers"},"request":{"dml":["CREATE TEMPORARY TABLE _drumlin_scd_source AS\nSELECT 7 AS id","BEGIN","CREATE TABLE marts._drumlin_scd_lock_numbers (held BOOLEAN)","DROP TABLE marts._drumlin_scd_lock_numbers","CREATE TEMPORARY TABLE _drumlin_scd_changes AS\n-- The rows to write\nWITH staged AS (\n  SELECT s.id AS id, ''upsert'' AS _drumlin_operation\n  FROM (SELECT id FROM _drumlin_scd_source) AS s\n  LEFT JOIN (SELECT id FROM marts.numbers AS t) AS t ON t.id = s.id\n  WHERE t.id IS NULL\n)\nSELECT\n  s.id AS id,\n  CASE WHEN t.id IS NULL THEN ''insert'' ELSE ''amend'' END AS _drumlin_action,\n  CASE WHEN t.id IS NULL THEN ''inserted'' ELSE ''updated'' END AS _drumlin_outcome,\n  0 AS _drumlin_adopted\nFROM staged AS s\nLEFT JOIN marts.numbers AS t ON t.id = s.id","MERGE INTO marts.numbers AS t\nUSING _drumlin_scd_changes AS c\nON t.id = c.id\nWHEN NOT MATCHED AND c._drumlin_action = ''insert'' THEN INSERT (id) VALUES (c.id)","COMMIT","DROP TABLE IF EXISTS _drumlin_scd_source","DROP TABLE IF EXISTS _drumlin_scd_changes"],"need":{"columns":[{"name":"id","nullable":false,"type":{"bits":32,"kind":"integer"}}],"key":["id"],"origin":{"name":"numbers"},"table":{"name":"numbers","schema":"marts"}}},"steps":[{"actions":[{"sql":"CREATE SCHEMA IF NOT EXISTS marts","unless":"SELECT count(*) FROM duckdb_schemas() WHERE database_name = current_database() AND lower(schema_name) = lower(''marts'')"}],"title":"create the schema if it is missing"},{"actions":[{"done":[{"table":{"name":"numbers","schema":"marts"}}],"sql":"CREATE TABLE marts.numbers (\n  id INTEGER NOT NULL\n)"}],"aside":{"name":"numbers__aside_2eff","schema":"marts"},"title":"create the table","undo":[{"done":[{"present":false,"table":{"name":"numbers","schema":"marts"}},{"table":{"name":"numbers__aside_2eff","schema":"marts"}}],"sql":"ALTER TABLE marts.numbers RENAME TO numbers__aside_2eff"},{"done":[{"present":false,"table":{"name":"numbers__aside_2eff","schema":"marts"}}],"sql":"DROP TABLE IF EXISTS marts.numbers__aside_2eff","unless":"SELECT count(*) FROM marts.numbers__aside_2eff WHERE 1 = 1"}]}],"table":{"name":"numbers","schema":"marts"},"verdict":{"decision":"review","rule":"default: a model''s change outside dev needs review"}}');
CREATE TABLE drumlin_sandboxes (
  environment TEXT NOT NULL, name TEXT NOT NULL, table_name TEXT NOT NULL, baseline TEXT NOT NULL,
  PRIMARY KEY (environment, name, table_name));
INSERT INTO "drumlin_sandboxes" VALUES('prod','trial','{"name":"customers","schema":"raw"}','["id BIGINT","Seat_count BIGINT","_extra JSON"]');
CREATE TABLE drumlin_schemas (
      environment TEXT NOT NULL, id BIGINT NOT NULL, guid TEXT NOT NULL, format TEXT NOT NULL,
      body TEXT NOT NULL, refs TEXT NOT NULL, imports TEXT NOT NULL,
      PRIMARY KEY (environment, id), UNIQUE (environment, guid));
INSERT INTO "drumlin_schemas" VALUES('prod',1,'1bf54e48-b90d-0feb-1852-cff2e045ce3f','JSON','{
  "$schema": "http://json-schema.org/draft-07/schema#",
  "type": "object",
  "properties": {
    "id": {"type": ["null", "integer"]},
    "Seat count": {"type": ["null", "integer"]}
  },
  "additionalProperties": false
}','[]','[]');
INSERT INTO "drumlin_schemas" VALUES('prod',2,'65c60a1c-97f5-63d2-f459-4979408bd1a3','JSON','{
  "$schema": "http://json-schema.org/draft-07/schema#",
  "type": "object",
  "properties": {
    "id": {"type": ["null", "integer"]},
    "Seat count": {"type": ["null", "string"]}
  },
  "additionalProperties": false
}','[]','[]');
INSERT INTO "drumlin_schemas" VALUES('prod',3,'07b7b2c5-354c-b4c4-7716-7eda4f2a7be6','AVRO','{"type": "record", "name": "Lead", "fields": []}','[]','[]');
CREATE TABLE drumlin_subjects (
      environment TEXT NOT NULL, subject TEXT NOT NULL, latest BIGINT, level TEXT,
      PRIMARY KEY (environment, subject));
INSERT INTO "drumlin_subjects" VALUES('prod','raw.customers',2,NULL);
INSERT INTO "drumlin_subjects" VALUES('prod','leads',1,NULL);
CREATE TABLE drumlin_version_plans (
      environment TEXT NOT NULL, subject TEXT NOT NULL, version BIGINT NOT NULL,
      plan_id TEXT NOT NULL, PRIMARY KEY (environment, subject, version, plan_id));
INSERT INTO "drumlin_version_plans" VALUES('prod','raw.customers',1,'fb7ea4e5b16f');
INSERT INTO "drumlin_version_plans" VALUES('prod','raw.customers',2,'948026a39267');
CREATE TABLE drumlin_versions (
      environment TEXT NOT NULL, subject TEXT NOT NULL, version BIGINT NOT NULL,
      schema_id BIGINT NOT NULL, recorded_at TEXT NOT NULL, author TEXT NOT NULL,
      source TEXT NOT NULL, changes TEXT NOT NULL, sample TEXT NOT NULL, table_name TEXT,
      PRIMARY KEY (environment, subject, version));
INSERT INTO "drumlin_versions" VALUES('prod','raw.customers',1,1,'2027-01-08T12:12:17.943262Z','loader','a.jsonl:1','[]','{"id":"<number>","Seat count":"<number>"}','raw.customers');
INSERT INTO "drumlin_versions" VALUES('prod','raw.customers',2,2,'2027-01-08T12:12:19.282578Z','loader','b.jsonl:1','[{"field":"Seat count","from":"int64","kind":"retyped","to":"text"}]','{"id":"<number>","Seat count":"<text>"}','raw.customers');
INSERT INTO "drumlin_versions" VALUES('prod','leads',1,3,'2027-01-08T12:12:20.590605Z','loader','registered','[]','',NULL);
CREATE TABLE drumlin_watched (
      environment TEXT NOT NULL, database_name TEXT NOT NULL, schema_name TEXT NOT NULL,
      table_name TEXT NOT NULL, columns TEXT NOT NULL, ledger BIGINT NOT NULL,
      PRIMARY KEY (environment, database_name, schema_name, table_name));
INSERT INTO "drumlin_watched" VALUES('prod','','raw','customers','{"Seat_count":"BIGINT","_extra":"JSON","id":"BIGINT NOT NULL"}',1);
CREATE INDEX drumlin_plans_by_table ON drumlin_plans (environment, table_name, turn);
CREATE INDEX drumlin_plans_by_turn ON drumlin_plans (turn);
CREATE INDEX drumlin_ledger_by_table ON drumlin_ledger (environment, table_name, number);
CREATE INDEX drumlin_versions_by_schema
      ON drumlin_versions (environment, schema_id, subject, version);
COMMIT;
