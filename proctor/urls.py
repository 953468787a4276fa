from django.urls import path

from proctor import student_views, views

urlpatterns = [
    path("s/<slug:token>/", student_views.student_start, name="student_start"),
    path("c/<slug:token>/", student_views.student_talk, name="student_talk"),
    path("c/<slug:token>/carry-on/", student_views.student_carry_on, name="student_carry_on"),
    path("f/<slug:token>/", student_views.student_figure, name="student_figure"),
    path("items/<int:item_id>/try/", views.try_as_student, name="try_as_student"),
    path("items/<int:item_id>/links/", views.links, name="links"),
    path("items/<int:item_id>/conversations/", views.conversation_list, name="conversations"),
    path(
        "items/<int:item_id>/conversations/export/", views.export_conversations, name="export_conversations"
    ),
    path("items/<int:item_id>/conversations/send/", views.send_conversations, name="send_conversations"),
    path("items/<int:item_id>/conversations/rescore/", views.rescore, name="rescore_conversations"),
    path("links/<int:link_id>/close/", views.close_link, name="close_link"),
    path("links/<int:link_id>/free/", views.free_places, name="free_places"),
    path("conversations/<int:conversation_id>/", views.show_conversation, name="conversation"),
    path("conversations/<int:conversation_id>/clear-flag/", views.clear_flag, name="clear_flag"),
]
