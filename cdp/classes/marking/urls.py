from django.urls import path

from cdp.classes.marking import assignment_views as assignment
from cdp.classes.marking import work_views as work
from cdp.classes.marking.feedback_view import show_feedback

urlpatterns = [
    path("assignments/<int:assignment_id>/", assignment.show_assignment, name="assignment"),
    path("assignments/<int:assignment_id>/marks/", assignment.export_marks, name="export_marks"),
    path(
        "assignments/<int:assignment_id>/rescore/", assignment.rescore_assignment, name="rescore_assignment"
    ),
    path("assignments/<int:assignment_id>/release/", assignment.release_feedback, name="release_feedback"),
    path("assignments/<int:assignment_id>/withdraw/", assignment.withdraw_feedback, name="withdraw_feedback"),
    path("a/<slug:token>/feedback/", show_feedback, name="pupil_feedback"),
    path("work/<int:work_id>/", work.show_work, name="pupil_work"),
    path("work/<int:work_id>/figure/", work.work_figure, name="work_figure"),
    path("work/<int:work_id>/override/", work.override, name="override"),
    path("work/<int:work_id>/override/undo/", work.undo_override, name="undo_override"),
    path("work/<int:work_id>/offer/", work.offer_work, name="offer_work"),
    path("work/<int:work_id>/rescore/", work.rescore_work, name="rescore_work"),
    path("work/<int:work_id>/reasons/", work.explain_work, name="explain_work"),
    path("work/<int:work_id>/read/", work.read_work_flag, name="read_work_flag"),
    path("work/<int:work_id>/clear-flag/", work.clear_work_flag, name="clear_work_flag"),
]
