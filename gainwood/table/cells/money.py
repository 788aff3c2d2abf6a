"""The words round a number: currencies, magnitudes, periods, bounds and remarks, in any letter case. # is a figure."""

import re
from collections.abc import Iterable

# The spellings of each currency, the first of which names it. Those that count in thousandths are left out.
_CURRENCIES = (
    "$ usd us$ u$s dollar dollars dólares",
    "€ eur euro euros евро",
    "£ gbp",
    "¥ 円 元 圓 jpy yen cny rmb yuan",
    "₹ rs inr rupees ₨ pkr lkr npr",
    "₩ 원 krw won",
    "chf fr sfr",
    "zł pln zl",
    "kč czk",
    "ft huf",
    "kr sek nok dkk isk",
    "₽ руб р рублей rub",
    "₴ грн uah",
    "₺ tl try",
    "₫ đ vnd vnđ đồng",
    "rp idr",
    "r$ brl reais",
    "rm myr",
    "฿ บาท thb baht",
    "₱ php",
    "₪ ils nis",
    "₦ ngn",
    "৳ tk bdt",
    "₸ тг kzt",
    "lei ron",
    "лв bgn",
    "aed درهم dh dhs mad",
    "sar ريال",
    "egp جنيه",
    "ksh kes",
    "a$ au$ aud",
    "c$ ca$ cad",
    "s$ sgd",
    "hk$ hkd",
    "nz$ nzd",
    "nt$ twd",
    "mx$ mxn",
    "s/ pen",
    "zar r",
    *("ars", "clp", "cop", "uf", "qar", "pesos", "تومان", "azn", "₾", "rsd"),
)
CURRENCIES = {spelling: names.split()[0] for names in _CURRENCIES for spelling in names.split()}
# Alone, these are more often something else, such as a model's name.
DOUBTFUL_CURRENCIES = frozenset({"r", "р", "rm", "fr", "dh", "tk", "pen", "try", "mad", "won", "php", "uf"})

_POWERS = {
    2: "百 백",
    3: "千 천 k thousand tsd tausend mil mille mila tys tis тыс тысяч тысячи тис nghìn ngàn ribu rb bin ezer "
    "พัน ألف هزار",
    4: "万 萬 만 หมื่น",
    5: "lac lacs lakh lakhs लाख แสน",
    6: "million millions millionen mn mm mio mill mln milj miljoen miljoner millioner milhão milhões mi millón "
    "millones milione milioni milyon millió млн миллион миллиона миллионов triệu tr juta jt ล้าน مليون میلیون",
    7: "cr crore crores करोड़",
    8: "億 亿 억",
    9: "b bn billion billions mrd mld md milliard milliards milliarde milliarden miliardi miljard bilhão bilhões bi "
    "milyar miliar млрд tỷ tỉ arab مليار میلیارد",
    12: "兆 조 trillion tn triliun трлн",
}
POWERS = {word: power for power, words in _POWERS.items() for word in words.split()} | {"m": 6, "l": 5}
# With no currency beside them, these are metres, litres, miles and the like.
ONLY_OF_MONEY = frozenset({"m", "mm", "l", "mi", "b", "bi", "md", "tn", "tr", "bin"})

_PER = r"(?:/ ?|(?:per|pro|par|por|al|a|в|за) )"
PERIODS = {
    "month": rf"{_PER}(?:month|mo|mth|m(?:o)?nd|monat|mois|m[eêå]s|mese|maand|mån|mies|miesiąc|mc|měsíc|мес|месяц|tháng"
    r"|bulan|bln|ay|月|월|เดือน)|pcm|p\.?/?m|monthly|mtl|monatlich|mensuel|mensual|mensal|miesięcznie|月額|月租|每月|월세",
    "week": rf"{_PER}(?:week|wk|woche|semaine|semana|週|周)|p\.?/?w|weekly",
    "year": rf"{_PER}(?:year|yr|annum|jahr|an|año|ano|anno|год|năm|tahun|thn|年|년)|p\.?a|yearly|annually|年額",
    "day": rf"{_PER}(?:day|night|tag|nacht|jour|nuit|d[ií]a|noche|сутки|ngày|hari|日|泊)|daily",
}
IN_A_YEAR = {"month": 12, "week": 52, "year": 1, "day": 7 * 52}
UNDER = r"(?:[<≤]=?|under|below|(?:less|fewer|younger) than|up to|at most)"
OVER = r"(?:[>≥]=?|over|above|(?:more|greater|older) than|at least)"
OR_LESS = r"(?: (?:or|and|&) (?:less|fewer|under|below|lower|younger)|未満|以下|以内|まで| ?이하| ?미만)"
OR_MORE = r"(?: ?\+| plus| (?:or|and|&) (?:more|over|above|higher|older|greater|up)|以上|超| ?이상)"
OPENING_REMARK = (
    r"[~≈約约약]|(?:from|approx|approximately|about|around|ca|circa|ab|vanaf|od|от"
    r"|desde|da|dès|à partir de|a partir de|từ|mulai|vb|asking"
    r"|asking price|guide price|fixed price|price|starting at|est|oiro|oieo"
    r"|offers (?:over|from|in excess of|in the region of))\b[.:]?"
)
CLOSING_REMARK = (
    r"[(\[【][^(\[【]*[)\]】]|※.*|(?<!#)\+ ?[^\W\d].*|(?<= )\+ ?[#$€£].*|税込み?|税別|税抜き?|程度|前後"
    r"|(?<= )(?:vb|vhb|ono|obo|o\.n\.o|neg|nego|negotiable|negociable|onwards|k\.k|v\.o\.n|cc|hc|fai|ttc|warm|kalt"
    r"|do negocjacji|(?:in[ck]l|excl|zzgl)\b.*)\.?"
)


def any_of(words: Iterable[str]) -> str:
    """A regular expression for these words, which tries the longest first."""
    return "|".join(map(re.escape, sorted(words, key=lambda word: (-len(word), word))))
