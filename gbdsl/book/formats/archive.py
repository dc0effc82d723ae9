"""A zip file whose bytes depend on its contents alone."""

import io
import zipfile

EARLIEST_ZIP_TIME = (1980, 1, 1, 0, 0, 0)


def zip_archive(files: dict[str, bytes], comment: bytes = b"") -> bytes:
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.comment = comment
        for name, data in files.items():
            entry = zipfile.ZipInfo(name, EARLIEST_ZIP_TIME)
            # EPUB wants this one entry readable as it stands.
            entry.compress_type = zipfile.ZIP_STORED if name == "mimetype" else zipfile.ZIP_DEFLATED
            entry.create_system = 3
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, data)
    return buffer.getvalue()
