#include "io/tensors/containers/member.h"

#include "io/tensors/containers/libzip.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

enum { INPUT_BYTES = 32 << 10, PIECE_BYTES = 256 << 10 };

typedef struct {
    const Libzip *zip;
    const ZipMember *member;
    int archive;
    size_t taken; /* of the stored bytes */
    z_stream inflater;
    uint8_t input[INPUT_BYTES];
} Stream;

static bool damaged(const char *how, GError **error) {
    return fail(error, STATUS_INVALID, "is damaged: %s; save or copy it again", how);
}

static bool stream_start(Stream *stream, int archive, const ZipMember *member, GError **error) {
    stream->zip = libzip_load(error);
    stream->member = member;
    stream->archive = archive;
    stream->taken = 0;
    stream->inflater = (z_stream){0};
    return stream->zip &&
           (member->kind != MEMBER_DEFLATED ||
            stream->zip->inflate_init(&stream->inflater, -MAX_WBITS, ZLIB_VERSION, sizeof(z_stream)) == Z_OK ||
            fail(error, STATUS_INVALID, "cannot be unpacked: no memory is left"));
}

static void stream_end(Stream *stream) {
    if (stream->inflater.state)
        stream->zip->inflate_end(&stream->inflater);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Stream, stream_end)

static bool take(Stream *stream, void *data, size_t bytes, GError **error) {
    const ssize_t count = pread(stream->archive, data, bytes, (off_t)(stream->member->start + stream->taken));
    stream->taken += bytes;
    return count == (ssize_t)bytes || fail(error, STATUS_INVALID, "cannot be read: %s; did it change during the run?",
                                           g_strerror(count < 0 ? errno : ENODATA));
}

/* Stops short only at the end of the deflated data; the inflater's avail_out then says by how much. */
static bool inflate_into(Stream *stream, void *data, size_t bytes, GError **error) {
    z_stream *inflater = &stream->inflater;
    inflater->next_out = data;
    inflater->avail_out = (uInt)bytes;
    for (int status = Z_OK; inflater->avail_out && status != Z_STREAM_END;) {
        if (!inflater->avail_in) {
            inflater->next_in = stream->input;
            inflater->avail_in = (uInt)MIN(INPUT_BYTES, stream->member->stored_bytes - stream->taken);
            if (!take(stream, stream->input, inflater->avail_in, error))
                return false;
        }
        status = stream->zip->inflate(inflater, Z_NO_FLUSH);
        if (status != Z_OK && status != Z_STREAM_END)
            return damaged("its compressed data cannot be unpacked", error);
    }
    return true;
}

static bool stream_read(Stream *stream, void *data, size_t bytes, GError **error) {
    if (stream->member->kind != MEMBER_DEFLATED)
        return take(stream, data, bytes, error);
    return inflate_into(stream, data, bytes, error) &&
           (!stream->inflater.avail_out || damaged("it unpacks to less than its declared size", error));
}

static bool check_end(Stream *stream, GError **error) {
    char spare;
    return stream->member->kind != MEMBER_DEFLATED ||
           (inflate_into(stream, &spare, 1, error) &&
            (stream->inflater.avail_out || damaged("it unpacks past its declared size", error)));
}

bool member_read_start(int archive, const ZipMember *member, void *data, size_t bytes, GError **error) {
    g_auto(Stream) stream;
    return stream_start(&stream, archive, member, error) && stream_read(&stream, data, bytes, error);
}

static bool cannot_unpack(int cause, GError **error) {
    return fail(error, STATUS_INVALID, "cannot be unpacked in %s: %s; set TMPDIR to a folder with room",
                g_get_tmp_dir(), g_strerror(cause));
}

static bool append(int copy, const uint8_t *data, size_t bytes, GError **error) {
    for (ssize_t count; bytes > 0; data += count, bytes -= (size_t)count)
        if ((count = write(copy, data, bytes)) < 0)
            return cannot_unpack(errno, error);
    return true;
}

/* `copy` may be -1. */
static bool read_through(int archive, const ZipMember *member, int copy, GError **error) {
    g_auto(Stream) stream;
    if (!stream_start(&stream, archive, member, error))
        return false;
    g_autofree uint8_t *piece = g_malloc(MIN(PIECE_BYTES, member->bytes));
    uLong crc = 0;
    for (size_t done = 0; done < member->bytes; done += PIECE_BYTES) {
        const size_t bytes = MIN(PIECE_BYTES, member->bytes - done);
        if (!stream_read(&stream, piece, bytes, error) || (copy >= 0 && !append(copy, piece, bytes, error)))
            return false;
        crc = stream.zip->crc32(crc, piece, (uInt)bytes);
    }
    return check_end(&stream, error) && (crc == member->crc || damaged("its CRC does not match its data", error));
}

static bool unpack(const ZipMember *member, int *descriptor, GError **error) {
    g_autofree char *path = g_build_filename(g_get_tmp_dir(), "opsrun-XXXXXX", NULL);
    const int copy = g_mkstemp_full(path, O_RDWR | O_CLOEXEC, 0600);
    if (copy < 0)
        return cannot_unpack(errno, error);
    unlink(path);
    const bool unpacked = read_through(*descriptor, member, copy, error);
    close(*descriptor);
    *descriptor = copy;
    return unpacked;
}

bool member_make_ready(const TensorFile *file, int *descriptor, GError **error) {
    const ZipMember *member = &file->member;
    if (member->kind == MEMBER_READY ||
        (member->kind == MEMBER_DEFLATED ? unpack(member, descriptor, error)
                                         : read_through(*descriptor, member, -1, error)))
        return true;
    close(*descriptor);
    g_prefix_error(error, "%s ", file->name);
    return false;
}
