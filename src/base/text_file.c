/* From files to clean text, and text that grows. */
#include "base/text.h"

#include "base/memory.h"
#include "base/numbers.h"

#include <errno.h>
#include <fcntl.h>
#include <iconv.h>
#include <limits.h>
#include <stdarg.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_SIZE = 1 << 16 };

void text_buffer_destroy(struct text_buffer *buffer)
{
  memory_release(&buffer->text);
  *buffer = (struct text_buffer){0};
}

int text_append(struct text_buffer *buffer, const char *format, ...)
{
  for (size_t needed = 64;;) {
    RESERVE(buffer->text, buffer->capacity, buffer->length + needed);
    const size_t room = buffer->capacity - buffer->length;
    va_list arguments;
    va_start(arguments, format);
    const int length = vsnprintf(buffer->text + buffer->length, room, format, arguments);
    va_end(arguments);
    REQUIRE(length >= 0, ERROR_INTERN, "cannot format text");
    if ((size_t)length < room) {
      buffer->length += (size_t)length;
      return 0;
    }
    buffer->text[buffer->length] = '\0';
    needed = (size_t)length + 1;
  }
}

int text_append_for_shell(struct text_buffer *buffer, const char *word)
{
  const char *quote = !*word || strpbrk(word, " \t\n!\"#$&'()*;<>?[\\]`{|}~") ? "'" : "";
  TRY(text_append(buffer, "%s", quote));
  for (; *word; word++)
    TRY(*word == '\'' ? text_append(buffer, "'\\''") : text_append(buffer, "%c", *word));
  return text_append(buffer, "%s", quote);
}

/* Drops byte-order marks, also those of files joined together, and makes line ends and no-break
 * spaces plain. */
static int tidy(const char *name, size_t length, char *text)
{
  struct text_reader place = {.name = name, .line = 1};
  char *out = text;
  for (size_t i = 0; i < length; i++) {
    char c = text[i];
    if (!c) {
      TRY(text_refuse_other_format(name, text, "text"));
      return TEXT_FAILURE(
          &place, "a NUL byte; this is neither UTF-8 nor UTF-16 text with a byte-order mark");
    }
    if (c == '\xEF' && !strncmp(text + i, "\xEF\xBB\xBF", 3)) {
      i += 2;
      continue;
    }
    if (c == '\xC2' && text[i + 1] == '\xA0') {
      i++;
      c = ' ';
    } else if (c == '\r') {
      i += text[i + 1] == '\n';
      c = '\n';
    }
    place.line += c == '\n';
    *out++ = c;
  }
  *out = '\0';
  return 0;
}

/* *size is the room in `out`, and then the length of the text. */
static int convert_utf16(const char *name, const void *bytes, size_t left, char *out, size_t *size)
{
  char *in = (char *)bytes; /* iconv() only reads it */
  size_t room = *size;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  REQUIRE((intptr_t)converter != -1, ERROR_OTHER, "%s: cannot convert UTF-16: %s", name,
          strerror(errno));
  (void)iconv(converter, &in, &left, &out, &room);
  (void)iconv_close(converter);
  REQUIRE(left == 0, ERROR_INFO_VALUE, "%s: damaged UTF-16 at byte %td", name,
          in - (const char *)bytes);
  *size -= room;
  return 0;
}

int text_decode(const char *name, const void *bytes, size_t size, char **text)
{
  const bool utf16 = size >= 2 && (!memcmp(bytes, "\xFF\xFE", 2) || !memcmp(bytes, "\xFE\xFF", 2));
  size_t length = utf16 ? size / 2 * 3 : size;
  AUTO_FREE char *decoded = NULL;
  ALLOCATE(decoded, length + 1);
  if (utf16)
    TRY(convert_utf16(name, bytes, size, decoded, &length));
  else if (size > 0)
    memcpy(decoded, bytes, size);
  TRY(tidy(name, length, decoded));
  *text = decoded;
  decoded = NULL;
  return 0;
}

static int read_bytes(FILE *file, const char *path, size_t limit, struct text_buffer *bytes)
{
  while (!feof(file) && bytes->length <= limit) {
    RESERVE(bytes->text, bytes->capacity, bytes->length + READ_SIZE);
    bytes->length += fread(bytes->text + bytes->length, 1, READ_SIZE, file);
    REQUIRE(!ferror(file), ERROR_IO, "cannot read %s: %s", path, strerror(errno));
  }
  REQUIRE(bytes->length <= limit, ERROR_INFO_VALUE, "%s: larger than the limit of %zu bytes", path,
          limit);
  return 0;
}

int text_read_file(const char *path, size_t limit, char **text)
{
  AUTO(text_buffer_destroy) struct text_buffer bytes = {0};
  FILE *file = fopen(path, "re");
  REQUIRE(file, ERROR_IO, "cannot read %s: %s", path, strerror(errno));
  const int error = read_bytes(file, path, limit, &bytes);
  (void)fclose(file);
  return error ? error : text_decode(path, bytes.text, bytes.length, text);
}

static bool write_and_close(int file, const char *text, size_t length)
{
  while (length > 0) {
    const ssize_t written = write(file, text, length);
    if (written < 0 && errno != EINTR)
      break;
    text += GREATER(written, 0);
    length -= (size_t)GREATER(written, 0);
  }
  return !close(file) && length == 0;
}

int text_write_file(const char *path, const char *text, size_t length)
{
  /* A device, a pipe or an open stream must not be replaced, and a link is followed. */
  struct stat status;
  char resolved[PATH_MAX];
  const bool exists = !stat(path, &status);
  const bool direct = exists && (!S_ISREG(status.st_mode) || text_after(path, "/dev/std") ||
                                 text_after(path, "/dev/fd/"));
  const char *target = exists && !direct && realpath(path, resolved) ? resolved : path;
  AUTO(text_buffer_destroy) struct text_buffer draft = {0};
  TRY(text_append(&draft, "%s.%ld.part", target, (long)getpid()));
  const int file = direct ? open(path, O_WRONLY | O_APPEND | O_CLOEXEC | O_NOCTTY)
                          : open(draft.text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                 exists ? status.st_mode & 0777 : 0666);
  if (file >= 0 && write_and_close(file, text, length) && (direct || !rename(draft.text, target)))
    return 0;
  error_format("cannot write %s: %s", path, strerror(errno));
  if (file >= 0 && !direct)
    (void)unlink(draft.text);
  return ERROR_IO;
}
