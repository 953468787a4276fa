from django.urls import path

from proctor.views import chat, creator, reasons, start

urlpatterns = [
    path("s/<slug:token>/", start.student_start, name="student_start"),
    path("c/<slug:token>/", chat.student_talk, name="student_talk"),
    path("c/<slug:token>/carry-on/", start.student_carry_on, name="student_carry_on"),
    path("c/<slug:token>/stop-waiting/", chat.stop_waiting, name="stop_waiting"),
    path("f/<slug:token>/", start.student_figure, name="student_figure"),
    path("items/<int:item_id>/try/", creator.try_as_student, name="try_as_student"),
    path("items/<int:item_id>/links/", creator.link_list, name="links"),
    path("items/<int:item_id>/conversations/", creator.conversation_list, name="conversations"),
    path(
        "items/<int:item_id>/conversations/export/", creator.export_conversations, name="export_conversations"
    ),
    path("items/<int:item_id>/conversations/send/", creator.send_conversations, name="send_conversations"),
    path("items/<int:item_id>/conversations/rescore/", creator.rescore, name="rescore_conversations"),
    path("links/<int:link_id>/close/", creator.close_link, name="close_link"),
    path("links/<int:link_id>/free/", creator.free_places, name="free_places"),
    path("conversations/<int:conversation_id>/", creator.show_conversation, name="conversation"),
    path("conversations/<int:conversation_id>/read/", creator.mark_read, name="mark_read"),
    path("conversations/<int:conversation_id>/clear-flag/", creator.clear_flag, name="clear_flag"),
    path("turns/<int:turn_id>/reasons/", reasons.show_turn_reasons, name="turn_reasons"),
    path("turns/<int:turn_id>/reasons/ask/", reasons.ask_turn_reasons, name="ask_turn_reasons"),
]
