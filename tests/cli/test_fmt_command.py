"""`fmt`: what it does to files. The formatter's own tests say what it does to code."""

import os

MESSY = b"int one()\n{\nreturn   1;\n}\n"
TIDY = b"int one()\n{\n    return 1;\n}\n"


def test_check_changes_nothing_and_fmt_mends(slanglens):
    file = slanglens.folder / "a.slang"
    file.write_bytes(MESSY)
    assert slanglens("fmt", "--check").marks == [(3, "unformatted")]
    assert file.read_bytes() == MESSY
    assert slanglens.text("fmt").stdout == "changed 1 of 1 file: no errors\n"
    assert file.read_bytes() == TIDY
    assert slanglens("fmt", "--check").status == 0


def test_indentation_options(slanglens):
    file = slanglens.folder / "a.slang"
    file.write_bytes(MESSY)
    slanglens("fmt", "--indent", 2)
    assert file.read_bytes() == TIDY.replace(b"    ", b"  ")
    slanglens("fmt", "--tabs")
    assert file.read_bytes() == TIDY.replace(b"    ", b"\t")


def test_links_permissions_and_other_bytes_stay(slanglens):
    def dressed(text):
        return b"\xef\xbb\xbf// caf\xe9\r\n" + text.replace(b"\n", b"\r\n")

    file = slanglens.folder / "real.txt"
    file.write_bytes(dressed(MESSY))
    file.chmod(0o640)
    os.symlink(file, slanglens.folder / "link.slang")
    assert slanglens("fmt").status == 0
    assert file.read_bytes() == dressed(TIDY)
    assert file.stat().st_mode & 0o777 == 0o640 and (slanglens.folder / "link.slang").is_symlink()


def test_utf16_is_refused_and_left_alone(slanglens):
    file = slanglens.folder / "a.slang"
    file.write_bytes(MESSY.decode().encode("utf-16"))
    assert "UTF-16" in slanglens("fmt").errors[0]["message"]
    assert file.read_bytes().decode("utf-16") == MESSY.decode()
