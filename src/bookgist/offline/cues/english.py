"""Cues for English."""

import re

from bookgist.offline.cues.base import Cues, any_of, opening_with, set_of

ENGLISH = Cues(
    leaning=opening_with(
        r"""he she it they him his her its their (?:\w+~)?(?:this|these) that those such but and or nor so yet
        then thus hence however also instead otherwise therefore besides still here now again both neither
        another similarly likewise next finally first, second, third, for~example for~instance in~other~words
        in~addition as~a~result on~the~other~hand in~(?:that|such|both|either) even~so yes no, oh well, why,
        the~(?:latter|former|other|same|reason|result|exception|difference) (?:\w+~){1,4}\w+,~however,
        (?:many|some|most|others|all)~(?:are|were|have|of~them)"""
    ),
    pronoun=any_of("he she him his her they them their it this these"),
    signpost=any_of(
        r"""(?:listing|figure|table|chapter|section|appendix|page|example)s?~(?:[\d“]\w*|[b-h]) let's let~us
        we'll we've you'll you've the~following as~follows shown~(?:in|here|below|above) https? copyright
        see~(?:also|the|section) this~(?:chapter|section|example|code|case|time|manual|output|error|edition)
        (?:above|below)(?=[.,)]) mentioned discussed recall~that we~(?:saw|talked|covered) transcriber's
        e-?text illustration"""
    ),
    walkthrough=any_of("we our i my here now just earlier later previous(?:ly)? ^note"),
    narration=any_of("he she him his her i me my said cried asked replied"),
    fate=any_of(
        """died death killed murder(?:ed|er)? wounded marr(?:y|ied|iage) wedding in~love escaped fled captured
        arrested defeated rescued saved betrayed confessed battle"""
    ),
    event=any_of(
        """dead shot refused accepted agreed decided resolved determined discovered learn(?:ed|t) reali[sz]ed
        revealed arrived attack(?:ed)? promised ordered plan(?:ned)? love stolen lost won appointed secret"""
    ),
    gesture=any_of(
        """look(?:ed|ing) glanc(?:e|ed|ing) smil(?:e|ed|ing) nodded sighed laughed shrugged stared turned sat
        stood eyes face voice hands? head lips door chair table room if might perhaps seemed"""
    ),
    claim=any_of(
        """important essential key central fundamental principal purpose goal therefore overall above~all
        in~short in~general generally lesson shows~that means~that advantages? benefits? most"""
    ),
    method=any_of(
        r"""by~\w+ing works uses? using requires? returns? consists~of computes? converts? allows? ensures?
        specif(?:y|ies) must method so~that made~of because which~means device"""
    ),
    reason=re.compile(r",? because (?!of\b)"),
    subject=re.compile(r"\W*(?:(?:in|by) \w+(?: \w+)?, )?(?:(?:an?|the|each|every|the term|\w+'s) )?\W*"),
    definite=re.compile(r"\bthe \W*$"),
    datatype=any_of(
        "structure struct string vector scalar array matrix optional integer number name function"
    ),
    copula=re.compile(
        r"[^\w\s,]{0,2}(?: \([^)]{1,40}\)|, (?:or|also called) [\w -]{1,25},)? "
        r"(?:(?:is|are|was|were)(?: (?:just|simply|essentially|basically))? "
        r"(?=(?:an?|the|one of|any|what|how|used (?:to|for)) "
        r"|(?:(?!not |to |in |as |by |for )[a-z-]+,? ){0,3}[a-z]+[^s ]s (?:that|which|you|whose) )"
        r"(?!the (?:same|one)\b|a (?:bit|little|good|bad|lot|few|slightly)\b)"
        r"|(?:refers? to|means(?! that)|denotes|stands for|(?:is|are) (?:defined as|short for)) )"
    ),
    predicate=re.compile(
        r"[^\w\s,]{0,2} (?:let|allow|provide|enable|give|define|specif(?:y|ie)|describe|represent|contain"
        r"|consist|store|hold|return|create|tell|control|occur|happen|convert|compute|ensure)s?\b"
    ),
    naming=re.compile(
        r"(?:(?:\b(?:is|are|was|were|[a-z]+s|feature|concept|technique|process) |, |\()"
        r"(?:\w+ly |also |often |sometimes )?(?:called|termed)"
        r"|\b(?:known as|referred to as|we call (?:this|these|it|them))) (?:an? |the )?\W?$"
    ),
    apposition=re.compile(r"\W?(?:, |—| \()(?:an?|the|his|her|who (?:was|is|had)|which (?:is|are|was)) "),
    role=any_of(
        """son daughter wife husband father mother sister brother uncle aunt cousin nephew niece widow heir
        friend servant master mistress owner officer captain leader chief lawyer gentleman lady girl
        (?:young|old)~(?:wo)?man years~(?:old|of~age) village town city capital river named name~(?:was|is)"""
    ),
    titles=set_of(
        """mr mrs ms miss dr doctor sir lady lord madame mademoiselle monsieur captain colonel general major
        lieutenant admiral commander sergeant inspector professor prince princess count countess king queen
        emperor duke father uncle aunt saint st"""
    ),
    determiners=set_of("a an the each every any its their his your our of about with called"),
    not_noun=re.compile(r"(?:..ly|[^e]ed|ous|ful|...est|less)$|'"),
    plain=set_of(
        """able account act addition advantage affair afternoon age air alternative amount answer appearance
        approach arm aspect attempt attention author bad beginning behavior behaviour best better big bit body
        book bottom boy business call calling care case cause certain chance change chapter child choice
        circumstance close common complete condition contrary conversation corner couple course
        current day deal dear degree desire detail difference different difficulty direction door doubt early
        easy effect eight end entire evening example existing expression eye face fact feeling feet fellow
        figure final find first five floor following foot form former four friend front full general gentleman
        gentlemen girl given good great ground hair half hand happiness head heart help high home hope hour
        house hundred idea important information instance instant interest issue key kind know lady large last
        later latter left length life light likely line listing little long look looking lot low main man
        manner matter mean meeting men middle mind minute moment month morning mouth name need new next night
        nine note number occasion old opinion order original page pair part particular people person piece
        place pleasure point poor position possible present previous problem purpose question real reason
        reply rest result resulting right road room round second section see sense set seven short shoulder
        side sight silence similar simple single sir situation six small smile sort sound special specific
        specified start step subject sure surprise table take talk ten text thing think third thought thousand
        time today tomorrow tone top trick true turn twenty usage use used useful using usual various view
        voice want way week whole woman women word work world wrong year yesterday young
        monday tuesday wednesday thursday friday saturday sunday january february march april june july august
        september october november december god heaven bible christmas easter
        english french german russian italian spanish american british european chinese japanese indian
        greek roman christian"""
    ),
)
