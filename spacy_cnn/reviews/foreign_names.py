"""The English for usual column names in the other bundled languages, Italian and Portuguese."""

import re
import unicodedata
from functools import lru_cache

import regex

# Without accents. A name is translated only if it is made of nothing else.
_WORDS = {
    "review": "resenas?|critiques?|avis|rezension(?:en|s)?|bewertung(?:en|s)?|[评評][价论價論]"
    "|recensies?|beoordeling(?:en)?|avaliac(?:ao|oes)|resenhas?|recension[ei]",
    "positive": "positive[sr]?|positiv[oa]s?|positifs?|positie(?:f|ve)",
    "negative": "negative[sr]?|negativ[oa]s?|negatifs?|negatie(?:f|ve)",
    "experience": "experiencia|experience|erfahrung(?:en)?|ervaring(?:en)?|esperienza",
    "your": "votre|vos|tus?|sus?|ihre?|您的|uw|jouw|seus?|suas?|tu[oa]|suo",
    "comment": "comentarios?|commentaires?|kommentare?|anmerkung(?:en)?|remarques?|留言"
    "|opmerking(?:en)?|toelichting|commentaar|comment[oi]",
    "remarks": "点评|初评|追评|追加评[价论]",
    "feedback": "opinion(?:es)?|observaciones|meinung|ruckmeldung|retours?|反馈|意见|意見"
    "|mening|opini(?:ao|oes)|observacoes|opinion[ei]|osservazioni",
    "suggestions": "sugerencias?|(?:verbesserungs)?vorschlage?|建议|建議"
    "|suggesties?|sugest(?:ao|oes)|suggeriment[oi]",
    "text": "texto|texte|freitext|text|文本|正文|tekst|testo",
    "content": "contenido|contenu|inhalt|内容|內容|inhoud|conteudo|contenuto",
    "message": "mensaje|nachricht|消息|bericht|mensagem|messaggio",
    "description": "descripcion|beschreibung|描述|(?:om|be)schrijving|descricao|descrizione",
    "pros": "ventajas|vorteile|avantages|points? (?:forts?|positifs?)|优点|優點"
    "|pluspunten|voordelen|vantagens|pontos? positivos?|vantaggi|punti di forza",
    "cons": "(?:des|in)(?:ventajas|convenientes?|convenients?)|nachteile|缺[点點]"
    "|points? (?:faibles?|negatifs?)|contras"
    "|minpunten|nadelen|desvantagens|pontos? negativos?|svantaggi|contro|punti deboli",
    "title": "titulo|titolo|titre|titel|uberschrift|标题|標題",
    "subject": "asunto|betreff|objet|sujet|主题|onderwerp|assunto|oggetto",
    "date": "fecha|datum|date|zeitpunkt|日期|时间|時間",
    "created": "creacion|creado(?: el)?|erstell(?:t(?: am)?|ungs)|creation|cree le|创建",
    "published": "bewertet am|publicacion|publication|publie le"
    "|veroffentlicht(?: am)?|发布|發[布佈]",
    "birth": "nacimiento|geburts|naissance|出生|geboorte|nascimento|nascita",
    "rating": "valoracion|puntuacion|calificacion|notation|evaluation|[评評打]分|星级|星級"
    "|waardering|classificacao|pontuacao|valutazione|punteggio",
    "mark": "nota|note|punkte|cijfer|voto",
    "stars": "estrellas|sternen?|etoiles|sterren|estrelas|stelle",
    "overall": "gesamt|globale?|generale?|总体|综合",
    "reply": "respuesta|antwort|reponse|回复|回覆|antwoord|resposta|risposta",
    "owner": "propietario|inhabers?|proprietaire|商家|eigenaar|proprietario",
    "customer": "clientes?|kunden?|client|客户|顾客|klant(?:en)?",
    "user": "usuario|(?:be)?nutzer|utilisateur|用户|用戶|gebruikers?|utente",
    "author": "autor|autore|verfasser|auteur|作者",
    "name": "nombre|name|nom|名称|姓名|昵称|naam|nome",
    "address": "direccion|adresse|anschrift|地址|adres|endereco|indirizzo",
    "email": "correo(?: electronico)?|courriel|邮箱",
    "phone": "telefono|telefon|telephone|电话|telefoon|telefone",
    "id": "id|编号",
    "product": "producto|produkt|produit|articulo|artikel|产品|商品|產品|produto|prodotto",
    "store": "tienda|magasin|boutique|店铺|门店|winkel|loja|negozio",
    "branch": "sucursal|filiale|standort|agence|etablissement|分店|vestiging|filiaal",
    "category": "categoria|kategorie|categorie|类别",
    "country": "pais|paese|land|pays|国家",
    "version": "version|版本|versie|versao|versione",
    "language": "idioma|sprache|langue|语言|語言|taal|lingua",
}
_LINKS = r"(?<= )(?:de la|de l|del|de|du|des|der|d|da|do|van|di|della)(?= )"
_NAME = regex.compile(
    "(?:(?:{}) ?){{1,5}}".format(
        "|".join(f"(?P<{english}>{words})" for english, words in {**_WORDS, "link": _LINKS}.items())
    )
)


@lru_cache(maxsize=1000)
def to_english(name: str) -> str:
    """Translate "Fecha de la reseña" or "Bewertungsdatum" as "review date". Keep other names."""
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFD", name[:60].casefold()))
    plain = " ".join(re.findall(r"[^\W_]+", plain))
    if not (match := _NAME.fullmatch(plain)):
        return name
    placed = sorted((start, word) for word in _NAME.groupindex for start in match.starts(word))
    words = [word for _, word in placed]
    if "link" in words:
        words = [word for word in reversed(words) if word != "link"]
    return " ".join(word for word in words if word != "your")
