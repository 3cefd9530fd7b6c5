# German. Model-translated from en.ftl, and not reviewed by a native speaker.
# Durations are in the dative, so every message puts them after "in" or "nach".

language-name = Deutsch
languages = Sprachen
thousands-separator = .
privacy = Datenschutz
optional = (optional)
choose = Bitte wählen …
to-start = Zur Startseite

seconds = { $count } { $count ->
        [one] Sekunde
       *[other] Sekunden
    }
minutes = { $count } { $count ->
        [one] Minute
       *[other] Minuten
    }
hours = { $count } { $count ->
        [one] Stunde
       *[other] Stunden
    }
days = { $count } { $count ->
        [one] Tag
       *[other] Tagen
    }

## Joining

products-title = Wartelisten
products-none = Hier gibt es noch keine Warteliste.
join-title = Komm auf die Warteliste für { $product }
join-lead = Sei von Anfang an dabei. Hinterlass deine Adresse, und wir halten dir einen Platz frei.
join-invited = Jemand hat dich eingeladen
join-button = Auf die Warteliste
join-count = { $count ->
        [one] 1 Person wartet.
       *[other] { GROUPED($count) } Personen warten.
    }
closed-title = Die Warteliste für { $product } ist geschlossen
email-label = E-Mail-Adresse
email-placeholder = du@example.com
did-you-mean = Meintest du { $domain }?
consent = Ich möchte E-Mails zu meinem Platz auf der Warteliste und zum Start von { $product } erhalten. Ich kann sie jederzeit abbestellen.
captcha-needs-scripts = Dieses Formular braucht JavaScript für eine kurze Prüfung gegen Spam. Bitte schalte es ein und lade die Seite neu.
captcha-needs-https = Die Spam-Prüfung dieses Formulars läuft nur über https. Bitte öffne die Seite mit https:// oder gib dem Team der Website Bescheid.

inbox-title = Schau in dein Postfach
inbox-text = Wir schicken dir einen Link. Öffne ihn, um dir deinen Platz zu sichern.
inbox-text-find = Wenn diese Adresse auf der Liste steht, schicken wir ihr einen Link zu deinem Platz.
inbox-typo = Wenn ja, gib deine Adresse bitte noch einmal ein.
inbox-printed = Dieser Server hat noch keinen E-Mail-Dienst. Die E-Mail erscheint deshalb in dem Terminal, in dem er läuft.
inbox-paused = Unser E-Mail-Versand stockt gerade. Deine Anfrage ist gespeichert, und der Link kommt, sobald wir ihn senden können.
inbox-delay = Gerade melden sich sehr viele an. Die E-Mail kommt deshalb in etwa { $wait }.
inbox-help = Nichts angekommen? Schau im Spam-Ordner nach. Wir senden höchstens eine E-Mail pro Stunde.
inbox-again = Andere Adresse verwenden

confirm-title = Nur noch ein Schritt
confirm-text = Du bist noch nicht ganz fertig. Drück auf den Button, um dir deinen Platz auf der Warteliste für { $product } zu sichern.
confirm-text-launched = Es fehlt noch ein Schritt. Das Warten ist vorbei: Ein Klick auf den Button, und { $product } steht dir offen.
confirm-button = Meinen Platz bestätigen

expired-title = Dieser Link funktioniert nicht mehr
expired-text = Er ist abgelaufen oder wurde ersetzt. Gib die Adresse ein, mit der du dich eingetragen hast. Steht sie noch auf der Liste, senden wir einen neuen Link.
expired-which = Warteliste
expired-button = Neuen Link senden

find-title = Meinen Platz finden
find-text = Gib die Adresse ein, mit der du dich eingetragen hast, und wir schicken dir deinen Link.
find-button = Meinen Link senden

## The status page

status-title = Dein Platz auf der Warteliste
status-rank = Nr. { GROUPED($rank) }
status-waiting = { $count ->
        [one] 1 Person wartet
       *[other] von { GROUPED($count) } Wartenden
    }
story-joined = Du hast als Nummer { GROUPED($position) } angefangen.
story-forward = Seitdem bist du { GROUPED($places) } { $places ->
    [one] Platz
   *[other] Plätze
} vorgerückt.
story-back = Seitdem bist du { GROUPED($places) } { $places ->
    [one] Platz
   *[other] Plätze
} zurückgefallen, weil sich die Reihenfolge geändert hat.
story-came-back = Später bist du zurückgekommen, am Ende der Warteliste.
story-friends = { $count ->
    [one] 1 Empfehlung zählt
   *[other] { GROUPED($count) } Empfehlungen zählen
} für dich, das bringt bis zu { GROUPED($places) } { $places ->
    [one] Platz
   *[other] Plätze
}.
story-friends-no-gain = { $count ->
        [one] 1 Person hat
       *[other] { GROUPED($count) } Personen haben
    } sich über deinen Link eingetragen.
story-one-more = Mit einer weiteren Empfehlung wärst du jetzt Nummer { GROUPED($rank) }.
story-first = Niemand ist vor dir.
story-reranking = Die Liste wird gerade neu sortiert. Diese Zahlen können sich also gleich ändern.

share-title = Lade deine Leute ein
share-text = { $boost ->
        [0] Teile deinen Link mit allen, die sich darüber freuen würden:
        [one] Jede Person, die sich über deinen Link einträgt und bestätigt, kann dich einen Platz nach vorn bringen:
       *[other] Jede Person, die sich über deinen Link einträgt und bestätigt, kann dich { GROUPED($boost) } Plätze nach vorn bringen:
    }
share-label = Dein Einladungslink
share-copy = Kopieren
share-copied = Kopiert
share-sheet = Teilen …
share-by-email = E-Mail
share-qr = QR-Code deines Links
share-message = Komm mit mir auf die Warteliste für { $product }

rewards-title = Belohnungen
reward-reached = Erreicht
reward-progress = { GROUPED($count) } von { GROUPED($needed) } { $needed ->
        [one] Empfehlung
       *[other] Empfehlungen
    }

friends-title = Deine Empfehlungen
friends-note = Eine Person erscheint hier, sobald sie ihre E-Mail-Adresse bestätigt hat.
friends-older = Frühere Empfehlungen
friend-erased = Eine Person, deren Daten gelöscht sind
credit-counted = Gezählt
credit-withdrawn = Nicht gezählt: nach einer Prüfung zurückgenommen
credit-own-mailbox = Nicht gezählt: Das ist dein eigenes Postfach
credit-mailbox-counted = Nicht gezählt: Dieses Postfach wurde schon einmal gezählt
credit-rejoined = Nicht gezählt: Die Person stand schon einmal auf der Liste
credit-referrer-away = Nicht gezählt: Du hattest die Liste zu der Zeit verlassen
credit-referrals-off = Nicht gezählt: Empfehlungen waren zu der Zeit ausgeschaltet

leaderboard-title = Bestenliste
leaderboard-empty = Bisher hat niemand jemanden mitgebracht.
leaderboard-friends = { GROUPED($count) } { $count ->
        [one] Empfehlung
       *[other] Empfehlungen
    }

## A person's own entry

entry-title = Dein Eintrag
message-title = Schreib uns
message-label = Deine Nachricht. Wir antworten per E-Mail.
message-button = Nachricht senden
message-empty = Bitte schreib zuerst eine Nachricht.
message-nobody = Nachrichten können gerade nicht zugestellt werden, deshalb wurde deine nicht gesendet.
done-message = Deine Nachricht ist unterwegs.
mail-blocked-write = Schreib uns unten, dann können wir das beheben.
mail-blocked = Wir können keine E-Mails an deine Adresse senden, weil eine frühere nicht zustellbar war oder als Spam gemeldet wurde.
done-before = Das war schon gesendet worden, deshalb ist nichts weiter passiert.

updates-title = Neuigkeiten per E-Mail
updates-on = Du bekommst Neuigkeiten zu { $product }. Wenn du sie abbestellst, behältst du deinen Platz.
updates-stopped = Du bekommst keine Neuigkeiten mehr. An deinem Platz ändert sich nichts.
updates-stopped-no-place = Du bekommst keine Neuigkeiten mehr.
updates-on-no-place = Du bekommst Neuigkeiten zu { $product }.
updates-pending = Du hast deine Adresse nicht bestätigt und stehst deshalb nicht auf der Warteliste. Unsere E-Mails lassen sich trotzdem abbestellen.
updates-left = Du stehst nicht mehr auf der Warteliste und bekommst deshalb keine Neuigkeiten.
updates-resumed = Du bekommst wieder Neuigkeiten.
stop-updates = Neuigkeiten abbestellen
resume-updates = Neuigkeiten wieder erhalten

replace-title = Meine Links ersetzen
replace-text = Wenn jemand anderes den Link zu dieser Seite hat, ersetze ihn. Alle Links, die wir dir geschickt haben, werden ungültig, und du bekommst einen neuen per E-Mail. Dein Einladungslink bleibt gleich.
replaced-text = Deine alten Links funktionieren nicht mehr. Wir schicken dir einen neuen.

leave-title = Warteliste verlassen
leave-text = Du gibst deinen Platz auf. Wir schicken dir einen Link, mit dem du ans Ende der Liste zurückkommen kannst.
leave-not-in-line = Du stehst nicht mehr auf der Warteliste, es gibt also nichts zu verlassen.
leave-text-blocked = Du gibst deinen Platz auf. Einen Link zum Zurückkommen können wir nicht senden.
left-title = Du hast die Warteliste verlassen
removed-title = Du stehst nicht mehr auf der Warteliste
left-text = Wir schicken dir einen Link, falls du es dir anders überlegst.
come-back = Zurück auf die Warteliste
come-back-text = Du kannst jederzeit zurückkommen, dann ans Ende der Liste.
come-in = Ich möchte hinein
come-back-launched = Das Warten ist vorbei, alle kommen hinein. Das gilt auch für dich.
came-back-text = Du hattest die Warteliste verlassen und bist inzwischen zurück.
done-come-back = Schön, dass du wieder da bist.

data-title = Meine Daten herunterladen oder löschen
data-agreed = Am { $date } hast du Folgendem zugestimmt:
data-by-mail = Um sicherzugehen, dass du es bist, schicken wir dir zuerst einen Link per E-Mail.
data-blocked = Dafür ist ein Link per E-Mail nötig, den wir nicht an deine Adresse senden können. Bitte frag uns direkt.
data-link-button = Link senden
done-data-link = Wir schicken dir einen Link. Er läuft nach { $life } ab.
download-title = Meine Daten herunterladen
download-text = Alles, was wir über dich gespeichert haben, in einer JSON-Datei.
erase-title = Meine Daten löschen
erase-text = Damit löschen wir deine Adresse, deine Antworten und deinen Platz. Wir behalten nur codierte Fingerabdrücke, die Missbrauch verhindern.
erase-sure = Ich weiß, dass sich das nicht rückgängig machen lässt
erased-title = Deine Daten sind gelöscht
erased-text = Du stehst nicht mehr auf der Warteliste, und wir schreiben dir nicht mehr.

## Invites

invite-title = Du bist dran
invite-text = Das Warten hat ein Ende: Du bist zu { $product } eingeladen.
invite-button = Einladung annehmen
invite-code = Dein Einladungscode, der einmal gilt:
invite-life = Die Einladung läuft nach { $life } ab.
invite-expired-title = Deine Einladung ist abgelaufen
invite-expired-text = Deine Einladung wurde nicht rechtzeitig genutzt. Du kannst ans Ende der Liste zurückkehren, und wir laden dich wieder ein, wenn du dran bist.
invite-gone-title = Diese Einladung gilt nicht mehr
invite-gone-text = Wenn du noch auf der Liste stehst, schreiben wir dir wieder, sobald du dran bist.
invite-again = Einladung per E-Mail senden
done-invite-again = Wir senden dir deine Einladung.
invite-none = Du hast keine offene Einladung, deshalb wurde nichts gesendet.
invite-again-later = Wir haben dir vor Kurzem geschrieben, deshalb wurde nichts gesendet. In { $wait } geht es wieder.
status-invite-undelivered = Die letzte E-Mail mit deiner Einladung konnte nicht zugestellt werden.
status-invite-by-mail = Der Link, der dich hineinbringt, kommt nur per E-Mail, weil diese Seite oft weitergegeben wird.
status-launched = Das Warten ist vorbei: Alle bekommen Zugang zu { $product }. Lade diese Seite gleich neu.
status-estimate = Wir lassen täglich { GROUPED($size) } herein. Bei diesem Tempo bist du in etwa { $wait } dran. Empfehlungen, deine und die der anderen, können das ändern.
admitted-title = Du bist dabei
admitted-text = Du hast Zugang zu { $product } und wartest nicht mehr.
admitted-button = Weiter zu { $product }
mail-invite-subject = Du bist zu { $product } eingeladen
mail-invite-reminder-subject = Deine Einladung zu { $product } läuft bald ab
mail-invite-reminder-text = Deine Einladung wartet noch auf dich. Dies ist unsere einzige Erinnerung.
error-invite-redeemed = Diese Einladung wurde schon genutzt.
error-invite-expired = Diese Einladung ist abgelaufen.

## Mail

see-your-place = Meinen Platz ansehen
plain-number = { GROUPED($number) }
mail-confirm-subject = Bestätige deinen Platz auf der Warteliste für { $product }
mail-confirm-text = Ein Klick, und dein Platz ist gesichert.
mail-import-text = Du hast dich früher für { $product } angemeldet, und die Warteliste ist hierher umgezogen. Bestätige, um einen Platz zu behalten.
mail-confirm-note = Der Link läuft nach { $life } ab. Wenn du dich nicht eintragen wolltest, ignoriere diese E-Mail. Dann kommst du nicht auf die Liste.
mail-welcome-subject = Du bist Nummer { GROUPED($position) } auf der Warteliste für { $product }
mail-welcome-text = Dein Platz ist bestätigt. Wir melden uns, wenn du an der Reihe bist.
mail-rank = Im Moment bist du Nummer { GROUPED($rank) } auf der Liste.
mail-keep-private = Heb diese E-Mail auf: Der Button öffnet deine persönliche Seite. Leite sie deshalb bitte nicht weiter.
mail-reminder-subject = Hier ist noch einmal dein Link für { $product }
mail-reminder-text = Du stehst schon auf der Warteliste und musst nichts weiter tun.
mail-reminder-left = Du stehst nicht mehr auf der Warteliste und kannst jederzeit zurückkommen.
mail-not-you = Wenn du diese E-Mail nicht angefordert hast, kannst du sie ignorieren. Es hat sich nichts geändert.
mail-new-links-subject = Dein neuer Link für { $product }
mail-new-links-text = Deine alten Links funktionieren nicht mehr. Verwende ab jetzt diesen.
mail-left-subject = Du hast die Warteliste für { $product } verlassen
mail-left-text = Wenn du es dir anders überlegst, kannst du ans Ende der Liste zurückkommen.
mail-data-subject = Deine Daten bei { $product }
mail-data-text = Mit diesem Link kannst du deine Daten herunterladen oder löschen. Er läuft nach { $life } ab.
mail-reward-subject = Du hast dir eine Belohnung von { $product } verdient
mail-reward-text = { $count ->
        [one] 1 Person hat
       *[other] { GROUPED($count) } Personen haben
    } sich über deinen Link eingetragen, und du hast diese Belohnung erreicht:

## Refusals

address-empty = Gib deine E-Mail-Adresse ein.
address-no-at-sign = Eine E-Mail-Adresse braucht ein @, wie in du@example.com.
address-too-long = Diese Adresse ist zu lang: höchstens 64 Zeichen vor dem @ und 254 insgesamt.
address-local-part = Prüf den Teil vor dem @. Leerzeichen, Umlaute, Akzente, Anführungszeichen und Klammern sind nicht erlaubt, ebenso wenig Punkte hintereinander, am Anfang oder am Ende.
address-domain = Prüf den Teil nach dem @. Dort gehört eine Domain hin, etwa example.com.
address-blocked = Adressen bei { $domain } können sich nicht eintragen. Bitte verwende eine andere Adresse.
answers-not-object = Die Antworten müssen ein JSON-Objekt sein, mit einem Feld pro Frage.
answers-too-long = Die Antworten sind zusammen zu lang. Bitte um mindestens { $percent } % kürzen.
answer-required = Bitte beantworte diese Frage.
answer-must-tick = Bitte setz hier ein Häkchen, um fortzufahren.
answer-unknown-choice = Bitte wähle aus den vorgegebenen Antworten.
answer-not-text = Diese Antwort muss ein Text sein.
answer-not-boolean = Diese Antwort muss true oder false sein.
text-one-line = Bitte bleib bei einer Zeile.
text-control-characters = Dieser Text enthält unsichtbare Steuerzeichen. Bitte tipp ihn noch einmal ein.
text-too-long = Das sind { GROUPED($length) } Zeichen, erlaubt sind { GROUPED($limit) }.

problem-not-found = Seite nicht gefunden
problem-wait = Bitte warte einen Moment
problem-other = Das hat nicht geklappt
problem-reference = Referenz: { $id }
error-unknown-product = Es gibt keine Warteliste mit diesem Namen. Vielleicht ist er falsch geschrieben, oder sie wurde gelöscht.
error-closed = Diese Warteliste nimmt niemanden mehr auf. Wenn du schon eingetragen bist, bleibt dir dein Platz.
error-captcha-missing = Noch ein Schritt: Eine kurze Prüfung (Captcha) hält Spam fern. Bitte sende das Formular von hier aus noch einmal.
error-captcha-wrong = Die Spam-Prüfung (Captcha) ist fehlgeschlagen, abgelaufen oder wurde schon verwendet. Bitte versuch es noch einmal.
error-captcha-unverifiable = Wir konnten den Dienst für die Spam-Prüfung (Captcha) nicht erreichen. Bitte versuch es gleich noch einmal.
error-invalid-token = Der Link ist unvollständig, abgelaufen oder wurde durch einen neueren ersetzt.
error-not-found = Unter dieser Adresse gibt es nichts.
error-too-large = Das sind mehr Daten, als hier gesendet werden können: Die Grenze liegt bei { $limit }. Bitte weniger senden.
error-too-many-requests = Zu viele Anfragen. Bitte versuch es in { $wait } noch einmal.
error-allowance-used = Das sind { $used } von { $limit }, die in { $period } erlaubt sind. Bitte versuch es in { $wait } noch einmal.
error-overloaded = Bei uns ist gerade sehr viel los, und wir konnten das nicht abschließen. Bitte versuch es in ein paar Sekunden noch einmal.
error-fault = Bei uns ist etwas schiefgegangen. Bitte versuch es später noch einmal.
