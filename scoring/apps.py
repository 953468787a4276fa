from django.apps import AppConfig


class ScoringConfig(AppConfig):
    name = "scoring"

    def ready(self) -> None:
        from cdp.jobs.work import KINDS

        KINDS["scoring"] = "scoring.work.work_for"
