"""The words in headings and cells that recognition knows, in several languages.

Structure decides first. A word settles only what structure cannot, such as a winner from a loser.
"""

import re
from functools import lru_cache

from hammerrank.names import plain_forms


def _set(words: str) -> frozenset[str]:
    return frozenset(words.split())


_ORDINALS_BY_LANGUAGE = (
    "first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth "
    "fourteenth fifteenth sixteenth seventeenth eighteenth nineteenth twentieth",
    "primera/primero/primer segunda/segundo tercera/tercero/tercer cuarta/cuarto quinta/quinto sexta/sexto "
    "séptima/séptimo octava/octavo novena/noveno décima/décimo",
    "primeira/primeiro segunda terceira/terceiro quarta/quarto quinta sexta sétima/sétimo oitava/oitavo",
    "premier/première deuxième/seconde troisième quatrième cinquième sixième septième huitième neuvième",
    "erste/erster/erstwunsch/erstwahl zweite/zweiter/zweitwunsch/zweitwahl "
    "dritte/dritter/drittwunsch/drittwahl vierte/vierter fünfte/fünfter sechste/sechster siebte/siebter",
    "prima/primo seconda/secondo terza/terzo quarta quinta sesta/sesto settima/settimo ottava/ottavo",
    "eerste tweede derde vierde vijfde zesde zevende achtste",
    "第一 第二 第三 第四 第五 第六 第七 第八 第九",
)
ORDINALS = {
    word: number
    for language in _ORDINALS_BY_LANGUAGE
    for number, forms in enumerate(language.split(), 1)
    for word in forms.split("/")
}
ORDINAL_ENDING = r"(?:st|nd|rd|th|ère|ème|er|re|ra|da|do|ro|ta|to|ste|de|[eaoº°])"
PLACE_WORD = (
    r"(?:rank(?:ed|ing)?|choice|pref(?:erence)?|place|position|pick|priority|wish|hope"
    r"|opci[oó]n|op[cç][aã]o|prefer[eê]ncia|preferenza|préférence|prioridade?|priorité|priorität|lugar|puesto"
    r"|escolha|choix|v(?:oe|œ)ux?|rang|wahl|wunsch|platz|scelta|posto|keuze|voorkeur|выбор|место|приоритет"
    r"|希望|志望|志愿|志願|順位|选择|選擇|位|名|순위|지망)"
)
_ASKS_FOR_ORDER = re.compile(
    r"(?<![a-z])(rank|ballot|priorit|order (?:of|the|these|them|your|from)|in (?:the )?order(?! to)|orden"
    r"|classe[zr]|reihenfolge|rangfolge|ordina)|^order$|^preferences?$|順位|順番|排序|순위"
)

RANK = _set(
    "rank ranking ranked place placing position pos finish preference pref rang platz puesto 順位 排名"
)
SCORE = _set(
    "score scores goal goals point points pts runs rating mark grade goles gols puntos pontos placar "
    "marcador tore punkte endstand buts punti 得点"
)
WINNER = _set(
    "winner winning won victor ganador vencedor vainqueur gagnant sieger gewinner vincitore winnaar 勝者 胜者"
)
LOSER = _set("loser losing lost perdedor perdant verlierer perdente verliezer 敗者 败者")
OUTCOME = _set(
    "outcome result res ftr ft choice chosen selected preferred preference resultado résultat ergebnis 結果"
)
WINS = _set("win wins won beat beats victories victorias victoires siege")
SHARE = _set("rate share prob probability p pct percent fraction winrate")
LOSSES = _set("loss losses lost defeats")
TIE = _set("tie ties tied draw draws drawn equal empate nul unentschieden remis pareggio gelijk 引き分け")
BEST = _set("best most mejor melhor meilleur beste migliore")
WORST = _set("worst least peor pior pire schlechteste peggiore slechtste")
VOTER = _set(
    "judge worker voter annotator rater user respondent resp reviewer evaluator assessor participant juror "
    "subject panelist expert observer critic juez jurado votante juge votant 審査員 回答者"
)
ITEM = _set(
    "item name team player model option candidate project entry title alternative equipo équipe mannschaft "
    "jugador jogador joueur spieler"
)
QUESTION = _set("question statement pregunta pergunta frage domanda vraag 質問")
PROMPTS = QUESTION | _set("prompt query instruction")
WEIGHT = _set("weight weights wt wgt peso poids gewicht ponderador 重み")
COUNT = _set("count votes voters ballots frequency freq n votos anzahl")
GROUP_SIZE = _set("size len")  # what pandas and Polars call the count of a group's rows
NONE = _set(
    "none ninguna ninguno nenhuma nenhum aucun aucune blanc keine nessuna geen なし 特になし 无 無 없음 нет"
)
FILLER = _set("id name is num number n of count final overall the match game")
SIDES = [
    pair.split("/")
    for pair in _set(
        "home/away home/visitor home/visiting left/right white/black red/blue r/b h/a a/b 1/2 x/y 0/1 "
        "one/two first/second team/opponent player/opponent team/opp local/visitante local/visita "
        "mandante/visitante casa/fora casa/trasferta heim/gast heim/auswärts thuis/uit domicile/extérieur"
    )
]
"""What tells the headings of a game's two sides apart. A result such as 1-0 names the first one first."""

_BOOKKEEPING = re.compile(
    r"(.+ )?(id|uuid|time ?stamp|(e ?mail|ip) address)|#|row ?(names?|number)|unnamed( \d+)?"
    r"|ip|e ?mail|precinct|user ?name"
    r"|(voter|ballot|response|respondent|user|poll|record|collector)(id| ?number| ?no| ?name)?|judge"
    r"|(start|end|recorded|completion|submit|vote) ?(time|date)|(first|last|full) name|ballot style"
    r"|duration in seconds|location ?l(at|ong)itude|submitted( at| on)?|created at|total points"
)
_MAYBE_BOOKKEEPING = _set(
    "name date time year age status progress finished duration score points total sum row col column index "
    "no nr number ward district group round gender comment comments note notes remark remarks feedback zip "
    "zipcode"
)
TOTAL = re.compile(r"(grand )?totals?:?|sum|average|avg|mean|median", re.IGNORECASE)


def folded(text: str) -> str:
    return " ".join(plain_forms(text).casefold().split())


@lru_cache(maxsize=1024)
def words_of(heading: str) -> tuple[str, ...]:
    """Splits a heading into words, the same for `HomeTeam2`, `home_team_2` and `Home team 2`."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", heading)
    return tuple(re.findall(r"[^\W\d_]+|\d+|#", folded(spaced)))


def asks_for_order(title: str) -> bool:
    return bool(_ASKS_FOR_ORDER.search(title.casefold()))


def asks_for_best_and_worst(title: str) -> bool:
    """Whether the title asks for two picks as MaxDiff does, unlike `Rank these from most to least`."""
    words = words_of(title)
    return not (BEST.isdisjoint(words) or WORST.isdisjoint(words) or asks_for_order(title))


def is_bookkeeping(heading: str) -> bool:
    """Whether this is the heading of time stamps, ids or addresses."""
    return len(heading) < 60 and bool(_BOOKKEEPING.fullmatch(" ".join(words_of(heading))))


def may_be_bookkeeping(heading: str) -> bool:
    """Whether this may head bookkeeping, though `Time` and `Weight` are also things that people rank."""
    return is_weight(heading) or "".join(words_of(heading)) in _MAYBE_BOOKKEEPING


def is_weight(heading: str) -> bool:
    words = words_of(heading)
    rest = [
        word for word in words if word not in ("survey", "sample", "final", "vote", "number", "num", "of")
    ]
    return len(rest) == 1 and (rest[0] in WEIGHT or rest[0] in COUNT)
