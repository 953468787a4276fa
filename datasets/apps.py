from django.apps import AppConfig


class DatasetsConfig(AppConfig):
    name = "datasets"

    def ready(self) -> None:
        from cdp.jobs.work import KINDS
        from cdp.rating.kinds import register
        from datasets.second_labels import SecondLabels

        KINDS["generation"] = "datasets.generation_work.work_for"
        KINDS["check"] = "datasets.check_work.CheckWork"
        register(SecondLabels())
