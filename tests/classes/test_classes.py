"""Making a class, and keeping its list."""

from django.test import Client
from django.urls import reverse

from cdp.classes.models import SchoolClass
from tests.classes.steps import enter, item_url


def names_in(school_class):
    return [pupil.name for pupil in school_class.current_pupils]


def test_a_teacher_lands_on_their_classes_and_makes_one_once(client_of, teacher, workspace):
    client = client_of(teacher)
    url = client.get(workspace.get_absolute_url()).url
    assert "Start with a class" in client.get(url).text

    sent = {"name": "9B", "pupils": "1. Quill, Ada\n2. Sam\n3. sam"}
    page = client.post(url, sent, follow=True).text
    assert "Added 3 pupils" in page and "a number tells them apart" in page
    assert "already have a class called 9B" in client.post(url, sent).text
    assert names_in(teacher.classes.get()) == ["Ada Quill", "Sam", "sam (2)"]


def test_a_refused_list_is_handed_back_and_leaves_no_class(client_of, teacher, workspace):
    page = client_of(teacher).post(reverse("classes", args=[workspace.pk]), {"name": "9B", "pupils": "201"})
    assert "up to 200 pupils" in page.text and "201</textarea>" in page.text
    assert not SchoolClass.objects.exists()


def test_adding_twice_adds_once(client_of, teacher, school_class):
    client, url = client_of(teacher), reverse("class_pupils", args=[school_class.pk])
    for _ in range(2):
        client.post(url, {"pupils": "2", "had": 3})
    for _ in range(2):
        page = client.post(url, {"pupils": "Quill, Ada\nSam\nSam"}, follow=True)
    assert "3 were already in the class" in page.text
    assert names_in(school_class)[3:] == ["Pupil 1", "Pupil 2", "Sam", "Sam (2)"]


def test_pasting_the_register_again_gives_pupils_their_ids(client_of, teacher, school_class):
    client, url = client_of(teacher), reverse("class_pupils", args=[school_class.pk])
    client.post(url, {"pupils": "Ada Quill\tS1001"})
    client.post(url, {"pupils": "Ada Quill\tS1002\nAda Quill\tS1001"})
    namesakes = school_class.pupils.filter(name__startswith="Ada").values_list("name", "reference")
    assert list(namesakes) == [("Ada Quill", "S1001"), ("Ada Quill (2)", "S1002")]


def test_a_removed_pupil_on_a_pasted_register_is_not_added_twice(client_of, teacher, school_class):
    client = client_of(teacher)
    client.post(reverse("remove_pupil", args=[school_class.pupils.first().pk]))

    sent = {"pupils": "Ada Quill\nBram Tolley\nDara Finch"}
    page = client.post(reverse("class_pupils", args=[school_class.pk]), sent, follow=True).text

    assert "removed earlier: 1" in page and "Added 1 pupil," in page and "(2)" not in page


def test_renaming_keeps_the_code_and_refuses_a_classmates_name(client_of, teacher, school_class):
    ada, client = school_class.pupils.first(), client_of(teacher)
    url = reverse("pupil", args=[ada.pk])
    assert "Another pupil has that name" in client.post(url, {"name": "bram tolley"}).text
    client.post(url, {"name": "Addie", "reference": "S1"})
    assert school_class.pupils.get(code=ada.code, reference="S1").name == "Addie"


def test_slips_give_each_pupil_the_address_and_their_own_code(client_of, teacher, school_class):
    ada, bram, _ = school_class.pupils.all()
    client, url = client_of(teacher), reverse("class_slips", args=[school_class.pk])
    assert client.get(url).text.count("http://testserver/go/") == 3

    one = client.get(url, {"pupil": ada.pk, "language": "es"}).text
    assert ada.printed_code in one and bram.printed_code not in one and "http://testserver/ir/" in one


def test_a_new_code_or_removal_shuts_out_a_device_that_is_in_use(client_of, teacher, assignment):
    ada, bram, _ = assignment.school_class.pupils.all()
    adas, brams, client = enter(assignment, ada), enter(assignment, bram), client_of(teacher)

    client.post(reverse("new_code", args=[ada.pk]), {"code": ada.code})
    fresh = assignment.school_class.pupils.get(pk=ada.pk)
    client.post(reverse("new_code", args=[ada.pk]), {"code": ada.code})
    client.post(reverse("remove_pupil", args=[bram.pk]))
    assert adas.get(item_url(assignment, ada)).status_code == 302
    assert brams.get(item_url(assignment, bram)).status_code == 302
    assert "not right" in Client().post(assignment.pupils_url, {"code": ada.code}).text

    client.post(reverse("put_back_pupil", args=[bram.pk]))
    for pupil in (fresh, bram):
        assert enter(assignment, pupil).get(item_url(assignment, pupil)).status_code == 200


def test_a_class_is_shared_only_with_a_teacher_and_always_keeps_one(
    client_of, teacher, colleague, rater, school_class
):
    client = client_of(teacher)
    add, remove = (reverse(name, args=[school_class.pk]) for name in ("add_teacher", "remove_teacher"))
    client.post(add, {"teacher": rater.pk})
    client.post(remove, {"teacher": teacher.pk})
    assert list(school_class.teachers.all()) == [teacher]

    client.post(add, {"teacher": colleague.pk})
    client.post(remove, {"teacher": teacher.pk})
    assert client_of(colleague).get(reverse("class_settings", args=[school_class.pk])).status_code == 200
    assert client.get(school_class.get_absolute_url()).status_code == 404


def test_archiving_closes_the_work_and_stops_the_codes(client_of, teacher, assignment):
    school_class, client = assignment.school_class, client_of(teacher)
    code = {"code": school_class.pupils.first().code}
    assert "Archived" in client.post(reverse("archive_class", args=[school_class.pk]), follow=True).text
    assert "not right" in Client().post(reverse("pupil_home"), code).text

    client.post(reverse("restore_class", args=[school_class.pk]))
    assert "has closed" in Client().post(assignment.pupils_url, code, follow=True).text
