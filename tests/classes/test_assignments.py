from tests.classes.factories import do_work


def test_each_item_is_set_as_it_was_approved(assignment, items):
    first, second = assignment.set_items.all()
    assert [first.link.bot.item, second.link.bot.item] == items
    assert first.link.is_for_class and first.link.bot.tested_in == items[0].approvals.get().run

    work = do_work(assignment.school_class.pupils.first(), first, ("Whole", None), ("Over", [True, True]))
    assert work.conversation.outcome == "complete" and not work.conversation.code
