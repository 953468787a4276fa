from io import BytesIO

from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from PIL import Image

from datasets.second_labels import start_second_labels
from items.figures import read_figure
from items.models import Item
from tests.factories import fill, make_item, run_now


def edit(client, item, **changes):
    fields = {"edition": item.edition, "title": item.title, "problem": item.problem, "answer": item.answer}
    return client.post(reverse("edit_item", args=[item.pk]), fields | changes, follow=True)


def photo():
    exif = Image.Exif()
    exif[0x010E] = "taken at home"
    Image.new("RGB", (2000, 100)).save(data := BytesIO(), "jpeg", exif=exif)
    return SimpleUploadedFile("graph.jpg", data.getvalue())


def test_a_stale_form_overwrites_nothing_and_keeps_what_was_typed(client, item):
    edit(client, item, problem="A colleague's wording")
    page = edit(client, item, problem="My wording")
    assert Item.objects.get().problem == "A colleague's wording"
    assert "My wording" in page.text and "A colleague&#x27;s wording" in page.text
    edit(client, item, problem="My wording", edition=page.context["form"]["edition"].value())
    assert Item.objects.get().problem == "My wording"


def test_a_figure_needs_a_description_which_the_model_gets(client, item, model, provider):
    assert "Describe the figure" in edit(client, item, figure=photo()).text
    edit(client, item, figure=photo(), figure_description="A line through (2, 3)")
    served = client.get(reverse("figure", args=[item.pk])).content
    assert Image.open(BytesIO(served)).size == (1600, 80) and b"taken at home" not in served
    fill(item, 1)
    run_now(item, model)
    assert "A line through (2, 3)" in str(provider.requests[0].body["messages"][0])


def test_a_file_that_is_no_picture_is_refused(client, item):
    drawing = SimpleUploadedFile("graph.png", b"<svg onload='alert(1)'/>")
    assert "not a picture" in edit(client, item, figure=drawing, figure_description="A line").text
    assert Item.objects.get().figure is None


def test_the_bank_searches_and_filters(client, workspace, item, model):
    slope = make_item(workspace, title="Slope", standard_code="8.F.B.4", grade="8")
    fill(item, 30)
    run_now(item, model)

    def found(**query):
        return [row[0] for row in client.get(workspace.get_absolute_url(), query).context["rows"]]

    assert found(q="8.f.b") == found(grade="8") == found(state="draft") == [slope]
    assert found(state="ready") == [item]
    fill(item, 1, start=30)
    assert found(state="out_of_date") == [item]
    client.post(reverse("archive_item", args=[slope.pk]))
    assert (found(), found(state="archived")) == ([item], [slope])
    client.post(reverse("restore_item", args=[slope.pk]))
    assert slope in found()


def test_a_duplicate_has_the_criteria_and_responses_but_no_runs(client, item, model):
    fill(item, 2)
    run_now(item, model)
    client.post(reverse("duplicate_item", args=[item.pk]))
    copy = Item.objects.get(title="Rides (copy)")
    assert copy.versions.get().criteria == item.versions.get().criteria
    assert (copy.responses.count(), item.responses.count(), copy.runs.count()) == (6, 6, 0)


def test_a_sixteen_bit_scan_keeps_its_greys():
    Image.new("I;16", (4, 4), 0x8000).save(data := BytesIO(), "png")
    assert Image.open(BytesIO(read_figure(data).content)).getpixel((0, 0)) == (128, 128, 128, 255)


def test_a_rater_sees_a_figure_only_when_asked_to_label_its_item(client, client_of, item, owner, rater):
    edit(client, item, figure=photo(), figure_description="A line")
    fill(item, 1)
    url = reverse("figure", args=[item.pk])
    assert client_of(rater).get(url).status_code == 404
    start_second_labels(item, [rater], 3, by=owner)
    assert client_of(rater).get(url)["Content-Type"] == "image/jpeg"
