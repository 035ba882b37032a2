from hypothesis import given
from hypothesis import strategies as st

from imapksvm.imap.replies import Reply, read_replies

DATE = b'INTERNALDATE " 2-Jan-1970 01:00:00 +0100"'


def test_items_come_in_any_order_and_other_items_cannot_imitate_them():
    lines = [
        (b"1 (" + DATE + b" BODY[]<0> {7}", b"UID 9\r\n"),
        b" UID 5 FLAGS (\\Seen UID 8))",
        b'2 (uid 6 X-GM-LABELS (UID 7 "a") X-NOTE " UID 7" FLAGS () BODY[] "say \\"hi\\"")',
        b"5 (FLAGS (\\Deleted))",
        b"2 (UID 6 RFC822.SIZE 8)",
        b'3 (UID 10 INTERNALDATE "never" BODY[]<0> NIL)',
    ]
    assert read_replies(lines) == {
        5: Reply(0, frozenset({"\\seen", "uid", "8"}), 86400, b"UID 9\r\n"),
        6: Reply(8, frozenset(), 0, b'say "hi"'),
        10: Reply(),
    }


WORDS = [b"1 (", b"UID 4", b" ", b"FLAGS (", b")", b'"', b"\\", DATE, b'INTERNALDATE "', b"BODY[] "]


@given(st.lists(st.lists(st.sampled_from(WORDS) | st.binary(max_size=3)).map(b"".join)))
def test_any_lines_give_only_uids_that_they_name(lines):
    assert all(b"UID %d" % uid in b"".join(lines) for uid in read_replies(lines))
