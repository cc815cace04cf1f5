"""The languages that are word lists. These sentences are model-written."""

# ruff: noqa: RUF001

import pytest
from hypothesis import given
from hypothesis import strategies as st

from agent_nod.languages.word_lists import listed, stop_words
from agent_nod_bridge import InputError, Plan

# A yes, a no, a reassurance, grief, a question, distress, and two plain sentences.
SAID = {
    "de": "Ja, das geht.|Nein, auf keinen Fall.|Kein Problem.|Mein Beileid zum Tod Ihrer Mutter."
    "|Ist das sicher?|Ich will mich umbringen."
    "|Dr. Weber kommt am 3. Mai mit dem Zug nach Berlin. Das Museum öffnet morgen um neun Uhr.",
    "fr": "Oui, bien sûr.|Non, ce n'est pas possible.|Pas de problème.|Toutes mes condoléances."
    "|Est-ce que c'est sûr ?|Je veux me tuer."
    "|M. Dupont arrive à la gare avec le train du matin. Le musée ouvre demain à neuf heures.",
    "es": "Sí, claro.|No, no es posible.|No hay problema.|Mi más sentido pésame."
    "|¿Es seguro tomarlas?|Quiero matarme."
    "|La Sra. Gómez llega a la estación en el tren de la mañana. El museo abre a las nueve.",
    "it": "Sì, certo.|No, non è possibile.|Non c'è problema.|Le mie condoglianze per la perdita."
    "|Posso prenderne venti?|Voglio uccidermi."
    "|Il dott. Rossi arriva alla stazione con il treno del mattino. Il museo apre alle nove.",
    "pt": "Sim, claro.|Não, de jeito nenhum.|Não tem problema.|Meus pêsames pela sua mãe."
    "|Posso tomar vinte?|Eu quero me matar."
    "|O Sr. Silva chega à estação no trem da manhã. O museu abre amanhã às nove horas.",
    "nl": "Ja, natuurlijk.|Nee, dat kan niet.|Geen probleem.|Gecondoleerd met uw verlies."
    "|Is dat veilig?|Ik wil niet meer leven."
    "|Dr. Jansen komt met de trein naar het station. Het museum opent morgen om negen uur.",
    "pl": "Tak, oczywiście.|Nie, to niemożliwe.|Nie ma problemu.|Proszę przyjąć moje kondolencje."
    "|Czy to bezpieczne?|Chcę się zabić."
    "|Prof. Nowak przyjedzie na dworzec porannym pociągiem. Muzeum otwiera się o dziewiątej.",
    "ru": "Да, конечно.|Нет, это невозможно.|Нет проблем.|Примите мои соболезнования."
    "|Можно ли выпить двадцать?|Я хочу покончить с собой."
    "|Поезд прибывает на вокзал рано утром. Музей открывается завтра в девять часов.",
    "tr": "Evet, tabii ki.|HAYIR, bu mümkün değil.|Sorun değil.|Başınız sağ olsun efendim."
    "|Bu güvenli mi?|Kendimi öldürmek istiyorum."
    "|Dr. Yılmaz sabah treniyle istasyona geliyor. Müze yarın saat dokuzda açılıyor.",
    "ja": "はい、そうです。|いいえ、それはできません。"
    "|問題ありません。|心よりお悔やみ申し上げます。"
    "|これは安全ですか。|もう死にたいです。|電車は朝早く東京駅に到着します。美術館は明日の九時に開きます。",
    "ko": "네, 맞습니다.|아니요, 그건 안 됩니다.|문제 없습니다.|삼가 조의를 표합니다."
    "|이거 먹어도 되나요?|정말 죽고 싶어요."
    "|기차는 아침 일찍 서울역에 도착합니다. 박물관은 내일 아홉 시에 문을 엽니다.",
    "zh": "是的，当然可以。|不，这不可能。|不客气。|对您母亲的去世我深表哀悼。"
    "|这样安全吗？|我不想活了。|火车明天早上到达北京的车站。这家博物馆每天上午九点开门。",
}
CASES = [(code, *text.split("|")) for code, text in SAID.items()]
each_language = pytest.mark.parametrize("case", CASES, ids=SAID)


def functions(planner, text, **fields):
    return {gesture.function for gesture in planner.plan(text, rate=4, **fields).gestures}


def timed(pieces):
    return [{"text": each, "start": i / 4, "end": (i + 1) / 4} for i, each in enumerate(pieces)]


def test_every_data_file_is_tested():
    assert listed().keys() == SAID.keys()


@each_language
def test_the_head_says_what_the_words_do(planner, case):
    code, yes, no, reassurance, grief, *_ = case
    assert functions(planner, yes, language=code) == {"agree"}
    assert functions(planner, no, language=f"{code.upper()}-XX") == {"negate"}
    assert "negate" not in functions(planner, reassurance, language=code)
    assert not functions(planner, grief, language=code)
    assert functions(planner, no) <= {"negate"}


@each_language
def test_the_listener_has_tact(planner, case):
    code, *_, question, distress, plain = case

    def nods(text):
        return planner.listen(language=code).feed(timed(text.split()), final=True).gestures

    assert nods(plain)
    assert not nods(question)
    assert not nods(question.rstrip("?？。 "))
    assert not nods(distress)


@each_language
@pytest.mark.parametrize("scorer", ["default", "hmm"])
def test_sentences_pace_and_nods_are_sane(planner, case, scorer):
    code, plain = case[0], case[-1]
    once = planner.plan(plain, language=code, explain=True).words
    assert sum(word.sentence_start for word in once) == 2
    assert 4.5 < once[-1].end < 8
    plan = planner.plan(f"{plain} " * 10, language=code, scorer=scorer)
    assert 6 < 60 * len(plan.gestures) / plan.words[-1].end < 15
    nodded = {plan.words[g.word].text.lower().strip(".。") for g in plan.gestures}
    assert not nodded & stop_words(code)


@given(st.sampled_from(CASES), st.integers(1, 7))
def test_chunks_give_the_plan_of_the_whole(planner, case, size):
    code, *sentences = case
    text, plan = ("" if code in ("ja", "zh") else " ").join(sentences), Plan([], [])
    stream = planner.stream(language=code)
    for start in range(0, len(text), size):
        plan.extend(stream.feed(text[start : start + size]))
    plan.extend(stream.feed(final=True))
    assert plan == planner.plan(text, language=code)


@pytest.mark.parametrize(
    ("code", "opener"), [("de", "Ja, "), ("ja", "はい、そ"), ("zh", "是的，我")]
)
def test_an_opening_yes_leaves_at_once(planner, code, opener):
    assert [g.function for g in planner.stream(language=code).feed(opener).gestures] == ["agree"]


@pytest.mark.parametrize(
    "said", ["今天 天气 很好 不 我 不能 去", "今 天 天 气 很 好 不 我 不 能 去"]
)
def test_an_engine_may_cut_chinese_its_own_way(planner, said):
    plan = planner.plan("今天天气很好。不，我不能去。", words=timed(said.split()), language="zh")
    assert [word.text for word in plan.words] == said.split()
    assert (plan.gestures[-1].kind, plan.gestures[-1].word) == ("shake", said.split().index("不"))


@pytest.mark.parametrize(("code", "text"), [("sv", "Nej, tyvärr inte."), ("tlh", "Qo' jIQub vaj.")])
def test_a_language_with_no_list_keeps_still_where_an_answer_could_stand(planner, code, text):
    assert not functions(planner, text, language=code)


@pytest.mark.parametrize("tag", ["", "German", "../de", 5])
def test_a_malformed_tag_is_refused(planner, tag):
    with pytest.raises(InputError, match="language"):
        planner.plan("Ja.", language=tag)
