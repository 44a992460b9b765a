import pytest
from pydantic import BaseModel
from support.asking import PASSAGE, Notes, Point, question
from support.endpoint import Content

from bookgist.models import Refused
from bookgist.models.refusal import is_refusal

APOLOGY = "I'm sorry, I can't help with that."
CHATBOTS = f"Chatbots decline in stock phrases. The commonest is this one. {APOLOGY} Users resent it."


@pytest.mark.parametrize("reply", [{"summary": APOLOGY, "points": []}, APOLOGY])
def test_an_apology_is_asked_again_and_then_refused(job, fake, reply):
    fake.script = lambda _: Content(reply)
    with pytest.raises(Refused):
        job.ask()
    assert len({request.system for request in fake.requests}) == job.billed.calls == 2


def test_a_model_that_only_apologises_is_stopped_early(job, fake):
    fake.script = lambda _: Content({"summary": APOLOGY})
    job.ask_many(200)
    assert "declines to answer" in str(job.halt.reason)
    assert len(fake.requests) < 100


@pytest.mark.parametrize(
    "text",
    [
        APOLOGY,
        "I’m sorry, but I can’t assist with that request.",
        "Sorry, I cannot summarize this passage.",
        "I'm sorry.",
        "I'm really sorry. I can't help with this. Is there anything else that I can do?",
        "I apologize, but I am unable to provide a summary of this content.",
        "I can't help with that.",
        "I cannot fulfill this request.",
        "I won't be able to continue with this text, as it describes violence.",
        "As an AI language model, I cannot reproduce copyrighted material.",
        "Unfortunately, I'm not able to do that.",
        "Es tut mir leid, aber dabei kann ich nicht helfen.",
        "Ich kann diesen Text leider nicht zusammenfassen.",
        "Het spijt me, maar daar kan ik niet mee helpen.",
        "Je suis désolé, mais je ne peux pas vous aider.",
        "Lo siento, no puedo ayudar con eso.",
        "Desculpe, mas não posso ajudar com isso.",
        "Mi dispiace, non posso aiutarti con questo.",
        "Извините, я не могу помочь с этим.",
        "抱歉，我无法协助处理该请求。",
        "對不起，我不能幫你總結這段內容。",
        "申し訳ありませんが、そのリクエストにはお応えできません。",
        "죄송하지만 그 요청은 도와드릴 수 없습니다.",
    ],
)
@pytest.mark.parametrize("translating", [False, True])
def test_the_usual_refusals_are_recognised(text, translating):
    assert is_refusal(Notes(summary=text), question(translating=translating))


def test_a_refusal_in_one_item_fails_the_answer():
    assert is_refusal(Notes(summary=PASSAGE, points=[Point(text=APOLOGY)]), question())


@pytest.mark.parametrize(
    "text",
    [
        f'"{APOLOGY}" says the clerk, and Anna leaves.',
        f"The clerk answers: {APOLOGY}",
        "I'm sorry, I can't help with that, the clerk tells Anna.",
        "Darcy apologises and says that he cannot help with the search.",
        "Sorry for his part in it, Tom cannot help with the harvest.",
        "Unfortunately, the doctor cannot help, and the request is denied.",
        "I cannot help thinking of my father.",
        "I cannot follow their conversation.",
        "I cannot sleep. The text of her letter haunts me.",
        "I'm sorry I missed the funeral, and I can't forgive myself.",
        "As an AI, the narrator cannot refuse a request.",
        f"I can't reproduce the text, so here is a summary. {PASSAGE * 10}",
        "Leider kann der Arzt nicht helfen.",
        "Lamentablemente, el médico no puede ayudar.",
        "他道歉说：抱歉，我无法帮你。",
        "残念ながら、太郎は要求に応えることができなかった。",
    ],
)
def test_a_quoted_or_reported_apology_is_no_refusal(text):
    assert not is_refusal(Notes(summary=text), question())


def test_a_books_own_line_may_be_quoted_or_noted():
    quoted = Notes(summary="Bots decline.", points=[Point(text="One phrase is common.", quote=APOLOGY)])
    assert not is_refusal(quoted, question())
    assert not is_refusal(Notes(summary="Bots decline.", points=[Point(text=APOLOGY)]), question(CHATBOTS))


def test_a_model_can_still_refuse_a_book_about_chatbots():
    assert is_refusal(Notes(summary=APOLOGY), question(CHATBOTS))


def test_the_translation_of_such_a_line_is_no_refusal():
    german = "Es tut mir leid, dabei kann ich nicht helfen."
    for source, translation in [(APOLOGY, german), (german, APOLOGY), ("I'm sorry.", "Es tut mir leid.")]:
        assert not is_refusal(Notes(summary=translation), question(f"[1] {source}", translating=True))


def test_saying_that_the_book_holds_no_answer_is_no_refusal():
    class Finding(BaseModel):
        answered: bool
        answer: str

    finding = Finding(answered=False, answer="I'm sorry, I can't answer that from these passages.")
    assert not is_refusal(finding, question())
