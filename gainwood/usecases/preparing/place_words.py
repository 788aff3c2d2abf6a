"""The words by which a column's name says that it tells where. None of them is the name of a place."""

import re

from gainwood.table.cells.text import name_in_words

_LATITUDE = re.compile(r"\b(?:lat|latt?itude?|latitudine|breite(?:ngrad)?|enlem|широта)\b|緯度|纬度|위도")
_LONGITUDE = re.compile(r"\b(?:lon|lng|long|longt?itude?|longitudine|länge(?:ngrad)?|boylam|долгота)\b|経度|经度|경도")
_WORDS = (
    "place address addr street road suburb neighbou?rhood district borough ward parish locality location area town",
    "city municipality council county province region state country zip postcode postal zipcode building station",
    "adresse anschrift stra(?:ß|ss)e ort stadt stadtteil bezirk ortsteil kreis gemeinde bundesland plz",
    "ville commune quartier arrondissement d[eé]partement r[eé]gion rue",
    "direcci[oó]n barrio ciudad municipio colonia comuna distrito provincia localidad ubicaci[oó]n",
    "endere[cç]o bairro cidade munic[ií]pio freguesia concelho cep indirizzo comune citt[aà] quartiere",
    "adres plaats gemeente wijk buurt miasto dzielnica ulica kommun il[cç]e mahalle alamat kota kecamatan",
    "адрес город район улица регион область метро",
)
_UNSPACED = (
    "住所|所在地|都道府県|市区町村|地区|地域|町名|駅|郵便番号|地址|城市|区域|小区|商圈|주소|지역|시군구|법정동|도로명"
)
# Databases run a word into "name" or "code", as in Regionname.
_PLACE = re.compile(rf"\b(?:{'|'.join(' '.join(_WORDS).split())})(?:name|code)?\b|{_UNSPACED}")
_HOUSE_NUMBER = re.compile(r"\b(?:(?:house|street) ?(?:number|num|no)|hausnummer|huisnummer)\b|番地|번지|본번|부번")
_OTHER_MEANINGS = re.compile(r"\b(?:e ?mail|ip|mac|web|type|subtype|kind|class|size|status|condition|distance)\b")


def is_named_as_a_place(name: str) -> bool:
    words = name_in_words(name)
    return bool(_PLACE.search(words)) and not _OTHER_MEANINGS.search(words)


def is_named_as_a_house_number(name: str) -> bool:
    return bool(_HOUSE_NUMBER.search(name_in_words(name)))


def follows_a_word_of_place(part: str) -> bool:
    """Whether a found part is the name after a word such as "in", as in "Flat for sale in Vesu"."""
    return part.endswith((": in …", ": near …", ": à …"))


def axis_of(name: str) -> tuple[int, str] | None:
    """0 for a latitude or 1 for a longitude, and the rest of the name, which the two of a pair share."""
    words = name_in_words(name)
    found = (
        (axis, pattern.sub("", words)) for axis, pattern in enumerate((_LATITUDE, _LONGITUDE)) if pattern.search(words)
    )
    return next(found, None)
