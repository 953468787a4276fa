from django.urls import path

from cdp.classes.pupil_views import entering, working
from cdp.classes.views import assignments, classes, pupils, sending
from cdp.text.languages import SPANISH

urlpatterns = [
    path("go/", entering.pupil_home, name="pupil_home"),
    path("ir/", entering.pupil_home, {"language": SPANISH}, name="pupil_home_es"),
    path("go/leave/", entering.pupil_leave, name="pupil_leave"),
    path("a/<slug:token>/", entering.show_homework, name="homework"),
    path("a/<slug:token>/<int:pupil_id>/<int:number>/", working.homework_item, name="homework_item"),
    path("a/<slug:token>/figures/<int:number>/", working.homework_figure, name="homework_figure"),
    path("workspaces/<int:workspace_id>/classes/", classes.class_list, name="classes"),
    path("classes/<int:class_id>/", classes.show_class, name="class"),
    path("classes/<int:class_id>/settings/", classes.class_settings, name="class_settings"),
    path("classes/<int:class_id>/teachers/add/", classes.add_teacher, name="add_teacher"),
    path("classes/<int:class_id>/teachers/remove/", classes.remove_teacher, name="remove_teacher"),
    path("classes/<int:class_id>/archive/", classes.archive_class, name="archive_class"),
    path("classes/<int:class_id>/restore/", classes.restore_class, name="restore_class"),
    path("classes/<int:class_id>/pupils/", pupils.pupil_list, name="class_pupils"),
    path("classes/<int:class_id>/slips/", pupils.class_slips, name="class_slips"),
    path("classes/<int:class_id>/set/", assignments.new_assignment, name="new_assignment"),
    path(
        "classes/<int:class_id>/figures/<int:item_id>/", assignments.figure_on_offer, name="figure_on_offer"
    ),
    path("pupils/<int:pupil_id>/", pupils.show_pupil, name="pupil"),
    path("pupils/<int:pupil_id>/new-code/", pupils.new_code, name="new_code"),
    path("pupils/<int:pupil_id>/remove/", pupils.remove_pupil, name="remove_pupil"),
    path("pupils/<int:pupil_id>/put-back/", pupils.put_back_pupil, name="put_back_pupil"),
    path(
        "assignments/<int:assignment_id>/settings/",
        assignments.assignment_settings,
        name="assignment_settings",
    ),
    path("assignments/<int:assignment_id>/close/", assignments.close_assignment, name="close_assignment"),
    path(
        "assignments/<int:assignment_id>/labelling/",
        sending.choose_for_labelling,
        name="choose_for_labelling",
    ),
    path(
        "assignments/<int:assignment_id>/labelling/send/",
        sending.send_for_labelling,
        name="send_for_labelling",
    ),
]
