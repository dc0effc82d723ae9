PRAGMA application_id = 1734501491;
PRAGMA user_version = 1;
BEGIN TRANSACTION;
CREATE TABLE heard (message TEXT PRIMARY KEY, time REAL NOT NULL);
INSERT INTO "heard" VALUES('m1',1000.0);
CREATE TABLE matches (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        channel TEXT NOT NULL,
        due REAL NOT NULL,
        state TEXT NOT NULL,
        save TEXT
    );
INSERT INTO "matches" VALUES(2,'#ring',1300.0,'{"game": "race", "seats": [{"player": ["Ada", "Ada", "Ada"], "computer": "", "invited": "", "invited_name": ""}, {"player": ["Bo", "Bo", "Bo"], "computer": "", "invited": "", "invited_name": ""}], "settings": {}, "revision": "69116cd5742a1e56", "turn": 1, "asked": 1, "deadline": 1300.0, "computer_to_move": false, "computer_moves": 0, "notices": []}','{"format":"gbdsl-save","version":2,"game":"Race","id":"","edition":"bc531ec02ec9","seed":"17539272479401452241","options":{"goal":"3"},"names":["Ada","Bo"],"computers":{},"start":"run","stage":"run","logic":"78918e025744","generator":"17539272479401452241","stats":[{":turn":2},{"steps":1,"steps:full":0},{"steps":0,"steps:full":0}],"labels":{},"visited":["run"],"said":[["choice","Ada> Step",null],["change","Ada: Steps +1, now 1",null]],"read":1,"chosen":1,"inputs":[],"faces":[],"now":[{":turn":2},{"steps":1,"steps:full":0},{"steps":0,"steps:full":0}],"ending":""}');
INSERT INTO "matches" VALUES(3,'#ring',1600.0,'{"game": "race", "seats": [{"player": ["Cy", "Cy", "Cy"], "computer": "", "invited": "", "invited_name": ""}, {"player": null, "computer": "", "invited": "@di", "invited_name": "Di"}], "settings": {}, "revision": "", "turn": 0, "asked": -1, "deadline": 1600.0, "computer_to_move": false, "computer_moves": 0, "notices": []}',NULL);
CREATE TABLE outbox (
        number INTEGER PRIMARY KEY AUTOINCREMENT,
        cause TEXT NOT NULL,
        post TEXT NOT NULL
    );
INSERT INTO "outbox" VALUES(7,'Ada','["#ring", null, "[2] Ada: Steps +1, now 1\nAda: Steps 1/9 \u00b7 Bo: Steps 0/9\nBo to choose: !step \u00b7 !accept", [["Step", "!1"], ["Accept a lift", "!2"]], "2.1"]');
CREATE TABLE results (
        match INTEGER NOT NULL,
        game TEXT NOT NULL,
        player TEXT NOT NULL,
        handle TEXT NOT NULL,
        outcome TEXT NOT NULL CHECK (outcome IN ('won', 'lost', 'drawn')),
        time REAL NOT NULL
    );
INSERT INTO "results" VALUES(1,'race','Ada','ada','won',1000.0);
INSERT INTO "results" VALUES(1,'race','Bo','bo','lost',1000.0);
CREATE TABLE seats (
        player TEXT PRIMARY KEY,
        match INTEGER NOT NULL REFERENCES matches ON DELETE CASCADE
    );
INSERT INTO "seats" VALUES('Cy',3);
INSERT INTO "seats" VALUES('Ada',2);
INSERT INTO "seats" VALUES('Bo',2);
CREATE INDEX matches_by_due ON matches (due);
CREATE INDEX challenges ON matches (channel) WHERE save IS NULL;
CREATE INDEX seats_by_match ON seats (match);
CREATE INDEX results_by_player ON results (player);
CREATE INDEX results_by_handle ON results (handle);
CREATE INDEX outbox_by_cause ON outbox (cause);
CREATE INDEX heard_by_time ON heard (time);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('matches',3);
INSERT INTO "sqlite_sequence" VALUES('outbox',7);
COMMIT;
