/* Included by the source that the search has rewritten, after PATCHPILOT_FOLDER, _EDITS and _PATIENCE are defined.
   A program that holds such source forks before `main`: once as it is, and once for each edit that is built into it.
   No system header is included, since its names could clash with the project's. */
#pragma GCC system_header
/* An edit may drop a `return`, and the compiler would not say which. */
#pragma GCC diagnostic ignored "-Wreturn-type"
#ifdef __cplusplus
extern "C" {
#endif

#define PATCHPILOT_TEXT(text) #text
#define PATCHPILOT_LABEL(prefix, name) __asm__(PATCHPILOT_TEXT(prefix) name)
#define PATCHPILOT_LIBC(name) PATCHPILOT_LABEL(__USER_LABEL_PREFIX__, name)
#define PATCHPILOT_SHARED __attribute__((weak, visibility("default")))

int patchpilot_fork(void) PATCHPILOT_LIBC("fork");
int patchpilot_getpid(void) PATCHPILOT_LIBC("getpid");
int patchpilot_waitpid(int, int *, int) PATCHPILOT_LIBC("waitpid");
void patchpilot_exit(int) PATCHPILOT_LIBC("_exit");
unsigned patchpilot_alarm(unsigned) PATCHPILOT_LIBC("alarm");
int patchpilot_setitimer(int, const long *, long *) PATCHPILOT_LIBC("setitimer");
int patchpilot_setrlimit(int, const long *) PATCHPILOT_LIBC("setrlimit");
int patchpilot_access(const char *, int) PATCHPILOT_LIBC("access");
int patchpilot_creat(const char *, unsigned) PATCHPILOT_LIBC("creat");
int patchpilot_dup2(int, int) PATCHPILOT_LIBC("dup2");
void *patchpilot_fopen(const char *, const char *) PATCHPILOT_LIBC("fopen");
int patchpilot_fputs(const char *, void *) PATCHPILOT_LIBC("fputs");
int patchpilot_fclose(void *) PATCHPILOT_LIBC("fclose");

PATCHPILOT_SHARED int patchpilot_edit = -1;
PATCHPILOT_SHARED int patchpilot_has_started = 0;
PATCHPILOT_SHARED char patchpilot_seen[1 << 18];

/* `form` takes `number`, and the file's name takes `owner`. */
static void patchpilot_note(const char *name, int owner, const char *form, int number) {
  char path[4200], line[64];
  void *file;
  __builtin_snprintf(path, sizeof path, "%s/%s.%d", PATCHPILOT_FOLDER, name, owner);
  __builtin_snprintf(line, sizeof line, form, number);
  if (!(file = patchpilot_fopen(path, "a"))) return;
  patchpilot_fputs(line, file);
  patchpilot_fclose(file);
}

PATCHPILOT_SHARED void patchpilot_mark(int mark) {
  if (mark >= (int)sizeof patchpilot_seen || patchpilot_seen[mark]) return;
  patchpilot_seen[mark] = 1;
  patchpilot_note("marks", patchpilot_getpid(), "%d\n", mark);
}

static void patchpilot_limit(long milliseconds) {
  enum { PROCESSOR_TIMER = 2, DATA_SIZE = 2, CORE_SIZE = 4 };
  long timer[4] = {0, 0, 0, 0}, nothing[2] = {0, 0}, gigabyte[2] = {1L << 30, 1L << 30};
  timer[2] = milliseconds / 1000;
  timer[3] = milliseconds % 1000 * 1000;
  patchpilot_setitimer(PROCESSOR_TIMER, timer, 0);
  patchpilot_alarm((unsigned)(2 + milliseconds / 100));
  patchpilot_setrlimit(CORE_SIZE, nothing);
#ifndef __SANITIZE_ADDRESS__
  patchpilot_setrlimit(DATA_SIZE, gigabyte);
#endif
}

static int patchpilot_is_out(int edit) {
  char path[4200];
  __builtin_snprintf(path, sizeof path, "%s/out.%d", PATCHPILOT_FOLDER, edit);
  return patchpilot_access(path, 0) == 0;
}

__attribute__((constructor)) static void patchpilot_start(void) {
  enum { ALARM = 14, PROCESSOR_ALARM = 27 };
  int edit, child, status = 1;
  if (patchpilot_has_started++) return;
  if ((child = patchpilot_fork()) == 0) {
    patchpilot_limit(2000L * PATCHPILOT_PATIENCE);
    return;
  }
  patchpilot_waitpid(child, &status, 0);
  patchpilot_note("marks", child, status ? "failed\n" : "passed\n", 0);

  for (edit = 0; edit < PATCHPILOT_EDITS; edit++) {
    if (patchpilot_is_out(edit)) continue;
    if ((child = patchpilot_fork()) == 0) {
      patchpilot_edit = edit;
      patchpilot_dup2(patchpilot_dup2(patchpilot_creat("/dev/null", 0666), 1), 2);
      patchpilot_limit(200L * PATCHPILOT_PATIENCE);
      return;
    }
    patchpilot_waitpid(child, &status, 0);
    if (status == 0) continue;
    status &= 127;
    patchpilot_note("out", edit, status == ALARM || status == PROCESSOR_ALARM ? "%d hung\n" : "%d failed\n", edit);
  }
  /* So that a script goes on to its other programs. */
  patchpilot_exit(0);
}

#ifdef __cplusplus
}
#endif
