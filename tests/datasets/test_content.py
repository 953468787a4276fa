from datasets.content import Content, FollowUp, Line


def test_a_response_is_the_same_whether_read_from_its_columns_or_said_line_by_line():
    stored = Content("7", "I divided", [FollowUp("Why?", "To share")])
    said = Content("7").followed_by("student", "I divided")
    said = said.followed_by("proctor", "Why?").followed_by("student", "To share")

    assert said == stored and said.text_key == stored.text_key
    assert (said.explanation, said.follow_ups) == ("I divided", (FollowUp("Why?", "To share"),))


def test_lines_that_do_not_alternate_are_kept_as_they_are():
    lines = (Line("proctor", "Well?"), Line("student", ""), Line("student", "I divided"))
    content = Content("", lines=lines)

    assert content.lines == lines
    assert content.student_turns == ["", "I divided"]
