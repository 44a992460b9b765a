"""Headings that books share by name, such as "Preface" and "Index", in many languages."""

import re

from bookgist.books.cleaning import fold, key

BODY = "body"  # an unnumbered part of the book proper; every other kind is a reason to leave a unit out
_LONGEST = 100  # A title of more characters than this is the author's own.

_NAMES = {
    BODY: "preface, foreword, introduction, introductory, prologue, epilogue, afterword, conclusion, "
    "postscript, interlude, prelude, finale, proem, envoi, l'envoi, to the reader, an den leser, "
    "au lecteur, avertissement, al lector, proemio, от автора, παράρτημα, πρόλογος, εισαγωγή, phụ lục, "
    "lampiran, anexo, anexa, appendiks, esipuhe, alkulause, はしがき, appendix, appendices, glossary, "
    "vorwort, vorrede, einleitung, prolog, epilog, nachwort, anhang, glossar, avant-propos, postface, "
    "annexe, appendice, prefacio, prólogo, introducción, epílogo, apéndice, introdução, apêndice, "
    "prefazione, introduzione, conclusione, voorwoord, inleiding, proloog, epiloog, nawoord, bijlage, "
    "förord, forord, przedmowa, wstęp, dodatek, příloha, bilaga, liite, priedas, 부록, предисловие, "
    "введение, вступление, пролог, эпилог, послесловие, заключение, приложение, 序, 序言, 自序, 前言, "
    "引言, 引子, 楔子, 序章, 序幕, 绪论, 緒論, 尾声, 尾聲, 终章, 終章, 结语, 結語, 后记, 後記, 跋, 番外, "
    "附录, 附錄, 付録, 序文, はじめに, まえがき, あとがき, おわりに, プロローグ, エピローグ, 서문, "
    "프롤로그, 에필로그, 머리말, 맺음말, प्रस्तावना, भूमिका, उपसंहार, परिशिष्ट, مقدمة, المقدمة, تمهيد, خاتمة, "
    "الخاتمة, ملحق, הקדמה, מבוא, נספח, önsöz, giriş, sonsöz, előszó, utószó, předmluva, úvod, doslov, "
    "posłowie, zakończenie, efterord, передмова, вступ, післямова, додаток, επίλογος, lời nói đầu, "
    "kata pengantar, pendahuluan, คำนำ, บทนำ, posfácio, conclusão, conclusión, postfazione, epilogo, "
    "schlusswort, einführung, glossaire, glosario, glossario, executive summary",
    "contents": "contents, table of contents, brief contents, short contents, detailed contents, toc, "
    "contents at a glance, illustrations, list of illustrations, list of figures, list of tables, "
    "list of examples, inhalt, inhaltsverzeichnis, abbildungsverzeichnis, tabellenverzeichnis, "
    "table des matières, sommaire, liste des tableaux, table des figures, índice general, contenido, "
    "contenidos, tabla de contenidos, índice de cuadros, índice de figuras, lista de tablas, sumário, "
    "conteúdo, lista de tabelas, sommario, elenco delle tabelle, inhoud, inhoudsopgave, innehåll, indhold, "
    "innhold, sisällys, spis treści, obsah, tartalom, содержание, оглавление, список таблиц, зміст, 目录, "
    "mục lục, περιεχόμενα, πίνακας περιεχομένων, daftar isi, cuprins, içindekiler, sisältö, 目錄, 目次, "
    "表目次, 表の一覧, 図の一覧, 図目次, 목차, 차례, विषय सूची, अनुक्रम, المحتويات, فهرس المحتويات, "
    "فهرست مطالب, תוכן העניינים, תוכן עניינים, สารบัญ, turinys, saturs, sisukord, sadržaj, kazalo, "
    "съдържание, tartalomjegyzék, innehållsförteckning, indholdsfortegnelse, sisällysluettelo, 표 차례, "
    "표 목차",
    "index": "index, indexes, indices, índice, register, stichwortverzeichnis, sachregister, "
    "sachverzeichnis, personenregister, índice alfabético, indice analitico, índice remissivo, indeks, "
    "skorowidz, rejstřík, указатель, предметный указатель, алфавитный указатель, 索引, 찾아보기, 색인, "
    "namenregister, namensregister, índice analítico, índice onomástico, índice temático, indice dei nomi, "
    "index alphabétique, trefwoordenregister, sakregister, stikkordregister, hakemisto, tárgymutató, "
    "névmutató, dizin, ευρετήριο, покажчик, именной указатель, الفهرس, فهرس, نمایه, מפתח, अनुक्रमणिका, ดัชนี",
    "bibliography": "bibliography, references, works cited, select bibliography, selected bibliography, "
    "literatur, literaturverzeichnis, bibliographie, références, bibliografía, referencias, литература, "
    "список литературы, библиография, 参考文献, 參考文獻, 参考书目, 參考書目, 参考资料, 參考資料, "
    "引用文献, 문헌, 참고 문헌, further reading, sources, literature cited, quellen, quellenverzeichnis, "
    "bibliografie, références bibliographiques, referencias bibliográficas, riferimenti bibliografici, "
    "literatuur, literatuurlijst, literatura, litteratur, litteraturförteckning, referenser, referanser, "
    "källor, lähteet, kirjallisuus, piśmiennictwo, irodalom, irodalomjegyzék, kaynakça, kaynaklar, "
    "βιβλιογραφία, література, список літератури, список использованной литературы, "
    "список использованных источников, المراجع, المصادر والمراجع, منابع, ביבליוגרפיה, संदर्भ, संदर्भ सूची, "
    "संदर्भ ग्रंथ सूची, tài liệu tham khảo, daftar pustaka, บรรณานุกรม",
    "notes": "notes, endnotes, footnotes, anmerkungen, fußnoten, notas, примечания, 注释, 註釋, 注, 註, "
    "脚注, 주석, endnoten, note, noten, noter, przypisy, poznámky, jegyzetek, viitteet, notlar, "
    "σημειώσεις, примітки, сноски, комментарии, الهوامش, הערות, टिप्पणियाँ, chú thích",
    "copyright": "copyright, copyright page, copyright notice, legal notice, imprint, colophon, "
    "uncopyright, impressum, mentions légales, aviso legal, créditos, 版权, 版权信息, 版权页, 版權頁, "
    "奥付, 版权声明, 판권, colofon, colofón, kolofon, ficha técnica, ficha catalográfica, tiráž, "
    "выходные данные, strona redakcyjna",
    "licence": "licence, license, lizenz, licencia, licenza, licença, лицензия, 许可证, 許可證, "
    "ライセンス, licentie, licens, licencja, ліцензія, 라이선스",
    "title page": "cover, title, title page, half title, half title page, front cover, back cover, "
    "frontispiece, frontespizio, frontispicio, "
    "titelseite, titelblatt, couverture, page de titre, portada, cubierta, copertina, capa, "
    "обложка, 封面, 扉页, 表紙",
    "dedication": "dedication, widmung, dédicace, dedicatoria, dedica, посвящение, 献词",
    "epigraph": "epigraph, motto, épigraphe, epígrafe, epigrafe, эпиграф",
    "acknowledgments": "acknowledgments, acknowledgements, acknowledgment, acknowledgement, credits, "
    "danksagung, "
    "remerciements, agradecimientos, agradecimentos, ringraziamenti, благодарности, 致谢, 致謝, 謝辞, "
    "鸣谢, dank, dankwoord, podziękowania, poděkování, kiitokset, köszönetnyilvánítás, teşekkür, "
    "ευχαριστίες, подяки, 감사의 글, 감사의 말, आभार, شكر وتقدير, תודות, lời cảm ơn, ucapan terima kasih",
    "about the author": "about the author, about the authors, about the publisher, about the translator, "
    "über den autor, über die autorin, à propos de l'auteur, sobre el autor, об авторе, 作者简介, "
    "作者簡介, 著者紹介, 著者略歴, 关于作者, 關於作者, 저자 소개, 지은이 소개, zum autor, zur autorin, "
    "über die autoren, sobre la autora, acerca del autor, sobre o autor, sobre a autora, l'autore, "
    "l'autrice, over de auteur, om författaren, om forfatteren, o autorze, o autorovi, про автора, "
    "yazar hakkında, लेखक परिचय, लेखक के बारे में, عن المؤلف, על המחבר",
    "cast list": "dramatis personae, dramatis personæ, persons represented, persons of the play, "
    "the persons of the play, characters in the play, personen, personnages, personajes, personaggi, "
    "действующие лица",
}
_KINDS = {key(name): kind for kind, names in _NAMES.items() for name in names.split(", ")}
_LICENSOR = "(gnu|apache|mit|bsd|creative commons|project gutenberg)"
_PATTERNS = {
    "licence": rf"(the )?(full )?{_LICENSOR}\b.{{0,40}}\blicen[cs]e\b.{{0,25}}( \(.*\))?"
    rf"|{_LICENSOR}\D{{0,40}}(lizenz|лицензия|许可证|許可證|ライセンス|利用許諾契約書|라이선스)"
    rf"|(\w+ ){{0,3}}(licen[cz]i?[ae]|лицензия) \D{{0,40}}{_LICENSOR}",
    "index": r"([\w-]+ ){1,3}index|(\w+ )?index (of|to|des) .*|index \w|index, \w+",
    "contents": r"contents (of|and) .{1,30}|list of (exercises|listings|algorithms|theorems|plates|maps)",
    "advertisement": r"(also|other (books|titles|works)|books) by .*|(advance )?praise( for .*)?"
    r"|(you may|you might) also (like|enjoy)|by the same author|newsletter( sign-?up)?"
    r"|(loved|liked|enjoyed) this book ?\?.*|advertisements?|du meme auteur|del mismo autor|do mesmo autor"
    r"|dello stesso autore|vom selben autor|weitere (bucher|titel)( .*)?",
    "about the author": r"a note (about|on) the (author|type|translator)s?"
    r"|author.?s?.? (address(es)?|biograph(y|ies))|(list of |notes on (the )?)?contributors"
    r"|about the (\w+ )?(reviewer|editor|illustrator|contributor)s?|about the cover( \w+)?",
    "acknowledgments": r"\w{1,6}致[谢謝]|acknowledge?ments (to|for) the .*edition",
    "copyright": r"(full )?copyright (statement|information)|copyright (and|&) licen[cs]e"
    r"|about this (digital|electronic) edition|a propos de cette edition electronique"
    r"|(sobre|acerca de) esta edicion electronica|informazioni su questa edizione elettronica",
    "transcriber's note": r"(original )?(transcriber|preparer).?s?.? notes?"
    r"|not(es?|a) (du|del) tran?scri\w+|anmerkungen zur transkription",
    BODY: r"(the|an?|\w+['’]s|first|second) (prologue|epilogue|preface|introduction|note)"
    r"|(preface|introduction|foreword) (to (the )?.*edition|by .*)"
    r"|(preface|foreword) to .{1,40}|(番外|外传|外傳|외전)[^。]{0,30}"
    r"|(preface|prologo|prefacio|prefazione|vorwort|vorrede|предисловие) (d[aeou]|del|des|al|zur|к)\b.{1,40}",
}
_PATTERN = re.compile(
    "|".join(f"(?P<p{index}>{pattern})" for index, pattern in enumerate(_PATTERNS.values()))
)
_LETTERED = re.compile(
    r"(\w+?|\w+ \w+?) ?(?:[A-ZА-ЯΑ-Ω]|[IVX]{1,4}|\d{1,2}|[一二三四五六七八九十])(?:$|[.:：\s—–-]+(.*))"
)
_SUBTITLED = re.compile(r"(\w+)(?: ?[.:：—–]+ ?| - |(?<=[^\x00-\u2e7f]) )(.+)")


def read_name(title: str) -> str | None:
    """BODY, a kind of front or back matter, or None for a title of the author's own."""
    if len(title) > _LONGEST:
        return None
    if title.rstrip(".") == "TABLE":  # French; in any other case it is an everyday word
        return "contents"
    if kind := _KINDS.get(key(title)):
        return kind
    if found := _PATTERN.fullmatch(fold(title).strip(" .:*_[]")):
        return list(_PATTERNS)[int(str(found.lastgroup)[1:])]
    for form in (_LETTERED, _SUBTITLED):  # "Appendix B. Licence" is what its own title says
        if (found := form.fullmatch(title)) and _KINDS.get(key(found[1])) == BODY:
            return read_name(found[2] or "") or BODY
    return None
