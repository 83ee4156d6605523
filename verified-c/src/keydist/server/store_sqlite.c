#include <sqlite3.h>
#include <stdlib.h>
#include <string.h>
#include <sys/statvfs.h>

#include "keydist/server/store.h"

enum { APPLICATION_ID = 0x4C6F6F6D /* "Loom" */, BUSY_TIMEOUT_MS = 1000, MIN_FREE_BYTES = 1 << 20 };

static const char schema[] = "BEGIN IMMEDIATE;"
                             "CREATE TABLE IF NOT EXISTS store (id BLOB NOT NULL);"
                             "CREATE TABLE IF NOT EXISTS log ("
                             "  position INTEGER PRIMARY KEY AUTOINCREMENT,"
                             "  listing BLOB NOT NULL, record BLOB NOT NULL);"
                             "CREATE TABLE IF NOT EXISTS probe (bytes BLOB NOT NULL);"
                             "INSERT INTO store SELECT randomblob(8)"
                             "  WHERE NOT EXISTS (SELECT 1 FROM store);"
                             "PRAGMA application_id = 0x4C6F6F6D;"
                             "PRAGMA user_version = 1;"
                             "COMMIT";

enum { APPEND, LIST, LOAD, REMOVE, PROBE, RENEW, READ_ID, BEGIN, COMMIT, STATEMENTS };
static const char *const statement_texts[STATEMENTS] = {
    [APPEND] = ("INSERT INTO log VALUES ("
                "  max(?1, coalesce((SELECT seq FROM sqlite_sequence), 0) + 1), ?2, ?3)"),
    [LIST] = "SELECT position, listing FROM log WHERE position > ?1 ORDER BY position",
    [LOAD] = "SELECT position, record FROM log WHERE position = ?1",
    [REMOVE] = "DELETE FROM log WHERE position = ?1",
    [PROBE] = "REPLACE INTO probe (rowid, bytes) VALUES (1, randomblob(?1 + 8))",
    [RENEW] = "UPDATE store SET id = randomblob(8) WHERE id = ?2",
    [READ_ID] = "SELECT ?1, id FROM store",
    [BEGIN] = "BEGIN IMMEDIATE",
    [COMMIT] = "COMMIT"};

typedef struct sqlite_store {
  store base;
  const char *path;
  sqlite3 *db;
  sqlite3_stmt *statements[STATEMENTS];
} sqlite_store;

static bool fail(sqlite_store *self) {
  bool explained = sqlite3_errcode(self->db) == SQLITE_IOERR && sqlite3_system_errno(self->db) != 0;
  return store_fail("%s: %s", self->path,
                    explained ? strerror(sqlite3_system_errno(self->db))
                              : sqlite3_errmsg(self->db));
}

/* Runs a statement on a position, and copies up to `capacity` rows of a position and bytes. */
static bool run(sqlite_store *self, int which, uint64_t position, store_item *rows, size_t capacity,
                size_t *count) {
  sqlite3_stmt *statement = self->statements[which];
  if (sqlite3_bind_parameter_count(statement) > 0) {
    sqlite3_bind_int64(statement, 1, (sqlite3_int64)position);
  }
  bool ok = true;
  int result = SQLITE_DONE;
  while (ok && (result = sqlite3_step(statement)) == SQLITE_ROW && *count < capacity) {
    const void *bytes = sqlite3_column_blob(statement, 1);
    ok = store_copy(&rows[*count], (uint64_t)sqlite3_column_int64(statement, 0), bytes,
                    (size_t)sqlite3_column_bytes(statement, 1));
    *count += ok;
  }
  ok = ok && (result == SQLITE_ROW || result == SQLITE_DONE || fail(self));
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return ok;
}

static bool perform(sqlite_store *self, int which, uint64_t position) {
  return run(self, which, position, NULL, 0, &(size_t){0});
}

static bool end_transaction(sqlite_store *self, bool ok) {
  ok = ok && perform(self, COMMIT, 0);
  if (!sqlite3_get_autocommit(self->db)) {
    sqlite3_exec(self->db, "ROLLBACK", NULL, NULL, NULL);
  }
  return ok;
}

static bool append(store *base, const store_addition *additions, size_t count) {
  sqlite_store *self = (sqlite_store *)base;
  sqlite3_stmt *insert = self->statements[APPEND];
  bool ok = perform(self, BEGIN, 0);
  for (const store_addition *each = additions; ok && each < additions + count; each++) {
    sqlite3_bind_blob(insert, 2, each->listing.data, (int)each->listing.length, SQLITE_STATIC);
    sqlite3_bind_blob(insert, 3, each->record.data, (int)each->record.length, SQLITE_STATIC);
    ok = perform(self, APPEND, store_position_floor());
  }
  return end_transaction(self, ok);
}

static bool read_id(sqlite_store *self, uint8_t id[STORE_ID_BYTES]) {
  store_item row = {0};
  bool ok = run(self, READ_ID, 0, &row, 1, &(size_t){0});
  if (ok && row.length == STORE_ID_BYTES) {
    memcpy(id, row.bytes, STORE_ID_BYTES);
  } else if (ok) {
    ok = store_fail("%s is damaged; delete it", self->path);
  }
  free(row.bytes);
  return ok;
}

static bool list(store *base, uint64_t after, store_page *page) {
  sqlite_store *self = (sqlite_store *)base;
  return read_id(self, page->store_id) &&
         run(self, LIST, after, page->listings, STORE_PAGE_ITEMS, &page->count);
}

static bool load(store *base, uint64_t position, store_item *record) {
  return run((sqlite_store *)base, LOAD, position, record, 1, &(size_t){0});
}

static bool remove_all(store *base, const uint64_t *positions, size_t count) {
  sqlite_store *self = (sqlite_store *)base;
  bool ok = perform(self, BEGIN, 0);
  for (size_t i = 0; ok && i < count; i++) {
    ok = perform(self, REMOVE, positions[i]);
  }
  return end_transaction(self, ok);
}

/* On a full disk, small writes go on succeeding for a while, in space that SQLite has already. */
static bool has_room(sqlite_store *self) {
  struct statvfs disk;
  return statvfs(sqlite3_db_filename(self->db, "main"), &disk) != 0 || disk.f_blocks == 0 ||
         (uint64_t)disk.f_bavail * disk.f_frsize >= MIN_FREE_BYTES ||
         store_fail("%s: the disk is full", self->path);
}

static bool probe(store *base, size_t bytes) {
  sqlite_store *self = (sqlite_store *)base;
  if (bytes > 0) {
    /* After this the write-ahead log starts again, and need not grow. */
    sqlite3_wal_checkpoint(self->db, NULL);
  }
  return has_room(self) && perform(self, PROBE, bytes);
}

static bool renew(store *base, const uint8_t old_id[STORE_ID_BYTES]) {
  sqlite_store *self = (sqlite_store *)base;
  sqlite3_bind_blob(self->statements[RENEW], 2, old_id, STORE_ID_BYTES, SQLITE_STATIC);
  return perform(self, RENEW, 0);
}

static void close_store(store *base) {
  sqlite_store *self = (sqlite_store *)base;
  for (int i = 0; i < STATEMENTS; i++) {
    sqlite3_finalize(self->statements[i]);
  }
  sqlite3_close(self->db);
  free(self);
}

/* The caller finalizes the row. */
static bool query(sqlite_store *self, const char *text, sqlite3_stmt **row) {
  return (sqlite3_prepare_v2(self->db, text, -1, row, NULL) == SQLITE_OK &&
          sqlite3_step(*row) == SQLITE_ROW) ||
         fail(self);
}

static bool execute(sqlite_store *self, const char *text) {
  return sqlite3_exec(self->db, text, NULL, NULL, NULL) == SQLITE_OK || fail(self);
}

static bool check_format(sqlite_store *self) {
  sqlite3_stmt *row = NULL;
  bool ok = query(self,
                  "SELECT application_id, user_version, (SELECT count(*) FROM sqlite_schema)"
                  "  FROM pragma_application_id, pragma_user_version",
                  &row);
  int application = sqlite3_column_int(row, 0), format = sqlite3_column_int(row, 1);
  bool empty = application == 0 && format == 0 && sqlite3_column_int(row, 2) == 0;
  sqlite3_finalize(row);
  if (ok && !empty && application != APPLICATION_ID) {
    return store_fail("%s is another program's database; give --store a new file", self->path);
  }
  if (ok && !empty && format != STORE_FORMAT) {
    return store_fail("%s has format %d, and this KeyDist reads format %d; upgrade it, or give "
                      "--store a new file",
                      self->path, format, STORE_FORMAT);
  }
  return ok;
}

static bool set_up(sqlite_store *self) {
  /* SQLite would take that for a temporary database. */
  if (self->path[0] == '\0') {
    return store_fail("--store is empty; give it a file, or valkey://HOST");
  }
  if (sqlite3_open(self->path, &self->db) != SQLITE_OK) {
    return fail(self);
  }
  sqlite3_busy_timeout(self->db, BUSY_TIMEOUT_MS);
  /* Closing would otherwise write to a file that was refused. */
  sqlite3_db_config(self->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
  if (!check_format(self)) {
    return false;
  }
  sqlite3_db_config(self->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
  /* A commit is in the kernel's hands before it returns. What a power cut loses, the endpoints
   * upload again, so no upload waits for the disk. */
  bool ok = execute(self, "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL") &&
            execute(self, schema);
  for (int i = 0; ok && i < STATEMENTS; i++) {
    ok = sqlite3_prepare_v2(self->db, statement_texts[i], -1, &self->statements[i], NULL) ==
             SQLITE_OK ||
         fail(self);
  }
  return ok;
}

store *store_open_sqlite(const keydist_options *options, bool *ok) {
  static const store_methods methods = {append, list, load, remove_all, probe, renew, close_store};
  sqlite_store *self = malloc(sizeof *self);
  if (self == NULL) {
    return NULL;
  }
  *self = (sqlite_store){.base.methods = &methods, .path = options->store};
  *ok = options->store_ca == NULL && options->store_cert == NULL && options->store_key == NULL
            ? set_up(self)
            : store_fail(STORE_NO_TLS);
  return &self->base;
}
