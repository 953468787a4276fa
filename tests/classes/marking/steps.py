import csv

from django.urls import reverse


def exported(client, assignment, form="csv"):
    """The sheet's rows, each as a list."""
    reply = client.get(reverse("export_marks", args=[assignment.pk]), {"as": form})
    return list(csv.reader(reply.content.decode("utf-8-sig").splitlines()))
