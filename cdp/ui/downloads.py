from django.http import HttpResponse
from django.utils.http import content_disposition_header
from django.utils.text import slugify

_MEDIA_TYPES = {
    "csv": "text/csv; charset=utf-8",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "json": "application/json",
    "json.gz": "application/gzip",
}


def download(data: bytes, name: str, extension: str) -> HttpResponse:
    disposition = content_disposition_header(True, f"{slugify(name)[:120]}.{extension}")
    return HttpResponse(data, _MEDIA_TYPES[extension], headers={"Content-Disposition": disposition})
