# German. Model-translated from en.ftl, and not reviewed by a native speaker.
# Durations are in the dative, so every message puts them after "in" or "nach".

language-name = Deutsch
languages = Sprachen
thousands-separator = .
privacy = Datenschutz
optional = (optional)
choose = Bitte wählen …
to-start = Zur Startseite
close = Schließen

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
second-step-title = Fast geschafft
how-title = So funktioniert es
how-join = Nummer ziehen
how-join-text = Gib deine Adresse an und sieh sofort deine Nummer. Der Code oder der Link in unserer E-Mail bestätigt sie.
how-share = Freunde mitbringen
how-share-text = Du bekommst einen Link zum Teilen. Wer sich darüber anmeldet und bestätigt, kann dich nach vorn bringen.
how-invite = Einladung erhalten
how-invite-text = Wir schreiben dir, wenn du an der Reihe bist. Bis dahin kannst du jederzeit deinen Platz ansehen.
features-title = Das erwartet dich
questions-title = Gut zu wissen
question-when = Wann bin ich dran?
question-when-text = Eingeladen wird von vorn. Du bekommst eine E-Mail, wenn du an der Reihe bist.
question-sooner = Geht es auch schneller?
question-address = Und wenn ich es mir anders überlege?
question-address-text = Auf deiner eigenen Seite kannst du Neuigkeiten abbestellen, die Warteliste verlassen und deine Daten herunterladen oder löschen.
rewards-offer = Freunde mitbringen, Prämien erhalten
countdown-title = Bald ist es so weit
countdown-days = Tage
countdown-hours = Std.
countdown-minutes = Min.
countdown-seconds = Sek.
waiting-people = { $count ->
        [one] Person wartet
       *[other] Menschen warten
    }
preview-my-place = Mein Platz auf der Warteliste
join-count = { $count ->
        [one] 1 Person wartet.
       *[other] { GROUPED($count) } Personen warten.
    }
closed-title = Die Warteliste für { $product } ist geschlossen
email-label = E-Mail-Adresse
email-placeholder = du@example.com
did-you-mean = Meintest du { $domain }?
keep-as-typed = Nein, so lassen
consent = Ich möchte E-Mails zu meinem Platz auf der Warteliste und zum Start von { $product } erhalten. Ich kann sie jederzeit abbestellen.
captcha-needs-scripts = Dieses Formular braucht JavaScript für eine kurze Prüfung gegen Spam. Bitte schalte es ein und lade die Seite neu.
captcha-needs-https = Die Spam-Prüfung dieses Formulars läuft nur über https. Bitte öffne die Seite mit https:// oder gib dem Team der Website Bescheid.

inbox-title = Schau in dein Postfach
inbox-text-find = Wenn diese Adresse auf der Liste steht, enthält unsere neueste E-Mail an sie einen Code und einen Link zu deinem Platz. Solange sie ungenutzt ist, senden wir höchstens eine pro Stunde.
inbox-typo = Wenn ja, korrigiere sie bitte unten.
inbox-printed = Dieser Server hat noch keinen E-Mail-Dienst. Die E-Mail erscheint deshalb in dem Terminal, in dem er läuft.
inbox-paused = Unser E-Mail-Versand stockt gerade. Deine Anfrage ist gespeichert, und der Link kommt, sobald wir ihn senden können.
inbox-delay = Unsere E-Mails stehen gerade Schlange. Deine kommt in etwa { $wait }.
inbox-help = Nichts angekommen? Schau im Spam-Ordner nach.
inbox-again = Andere Adresse verwenden
inbox-open = { $webmail } öffnen
inbox-sender = Die E-Mail kommt von { $sender }.
inbox-soon = Im Moment gehen unsere E-Mails innerhalb einer Minute raus.
not-you = Das bist du nicht?
open-my-page = Meine Seite öffnen
remembered-for = Für { $address }
page-closed-title = Diese Seite ist in diesem Browser geschlossen
page-closed-text = Jemand hat hier „Das bist du nicht?“ gedrückt, deshalb bleibt die Seite in diesem Browser einen Tag lang geschlossen. Wenn es deine ist, öffnet „{ $find }“ sie wieder.
form-from-before = Dieses Formular wurde geöffnet, bevor jemand „Das bist du nicht?“ gedrückt hat. Bitte prüfe es und sende es noch einmal.

## The ticket

ticket-title = Dein Ticket
ticket-you-are = Du bist Nummer
ticket-held = Wir halten deinen Platz frei. Das endet erst nach { $life }, gerechnet ab dem Versand unserer E-Mail.
ticket-estimate = Das ist eine Schätzung. Dein Platz steht fest, sobald du bestätigst.
ticket-launched = Das Warten ist vorbei. Bestätige deine Adresse, und { $product } steht dir offen.
ticket-type-code = Gib den Code aus unserer E-Mail ein oder öffne ihren Link. Sie geht an
ticket-type-code-elsewhere = Gib den Code aus unserer E-Mail ein oder öffne ihren Link.
ticket-correct = Falsche Adresse? Korrigieren
ticket-correct-own = Korrigiere nur dein eigenes Ticket: Es geht ganz an die neue Adresse, samt Antworten und Freunden.
ticket-joined-again = Wer sich binnen einer Stunde nach unserer letzten E-Mail erneut einträgt, bekommt keine neue.
ticket-code-label = Sechsstelliger Code
ticket-code-button = Bestätigen
ticket-send-there = Dorthin senden
ticket-send-again = Noch einmal senden
ticket-sent-again = Deine Anfrage ist angekommen. Ging in der letzten Stunde eine noch ungenutzte E-Mail an diese Adresse, senden wir keine neue, und ihr Code gilt weiter. Ein Postfach bekommt höchstens fünf am Tag.
ticket-corrected = Deine Adresse ist korrigiert.
ticket-corrected-elsewhere = Die Adresse wurde korrigiert, seit diese Seite geöffnet wurde. Deshalb haben wir nichts gesendet.
ticket-confirmed-title = Bestätigt
ticket-confirmed-as = { $address } ist bestätigt. Hier ist nichts weiter zu tun.
ticket-confirmed-text = Deine Adresse ist bestätigt. Hier ist nichts weiter zu tun.
ticket-confirmed-before = Schon einmal bestätigt? Dann ändert dieses Ticket nichts, und der Code oder der Link zeigt dir, wo du stehst.
ticket-friends = Über deinen Link angemeldet
ticket-friends-count = Eine Person zählt, sobald ihr beide bestätigt habt, egal in welcher Reihenfolge.

## Signing in

sign-in-or = oder
sign-in-or-confirm = oder sofort bestätigen, ohne E-Mail
sign-in-with = Weiter mit { $provider }
sign-in-answer-first = Bitte beantworte zuerst diese Fragen und mach dann mit { $provider } weiter.
sign-in-cancelled = Die Anmeldung wurde abgebrochen. Du kannst es noch einmal versuchen oder per E-Mail weitermachen.
sign-in-failed = Die Anmeldung mit { $provider } hat nicht geklappt. Du kannst es noch einmal versuchen oder per E-Mail weitermachen.
sign-in-unvouched = { $provider } kann nicht bestätigen, dass { $address } dir gehört. Bitte mach deshalb per E-Mail weiter.
sign-in-no-address = { $provider } hat uns keine verwendbare Adresse genannt. Bitte mach deshalb per E-Mail weiter.
sign-in-expired = Diese Anmeldung ist beendet oder wurde in einem anderen Browser begonnen. Bitte fang noch einmal an.
sign-in-withdrawn = Diese Art der Anmeldung gibt es nicht mehr. Bitte mach per E-Mail weiter.
sign-in-other-title = Diese Adresse verwenden?
sign-in-other-typed = Du hast { $typed } eingegeben, aber { $provider } hat dich angemeldet als:
sign-in-other-ticket = Dieses Ticket gilt für { $typed }, aber { $provider } hat dich angemeldet als:
sign-in-other-unknown = eine andere Adresse
sign-in-other-use = Diese Adresse verwenden
sign-in-other-move = Mein Ticket auf diese Adresse übertragen
sign-in-other-not-mine = Das ist nicht mein Ticket
sign-in-other-back = Zurück
sign-in-unknown = { $address } steht nicht auf dieser Warteliste.

## Confirming

confirm-title = Nur noch ein Schritt
confirm-text = Du bist noch nicht ganz fertig. Drück auf den Button, um dir deinen Platz auf der Warteliste für { $product } zu sichern.
confirm-text-launched = Es fehlt noch ein Schritt. Das Warten ist vorbei: Ein Klick auf den Button, und { $product } steht dir offen.
confirm-button = Meinen Platz bestätigen
confirm-answers = Diese Antworten speichern wir
confirm-without-answers = Nicht von mir: ohne sie bestätigen

expired-title = Dieser Link funktioniert nicht mehr
expired-text = Er ist abgelaufen oder wurde ersetzt. Gib die Adresse ein, mit der du dich eingetragen hast. Steht sie noch auf der Liste, senden wir einen neuen Link.
expired-which = Warteliste
expired-unlisted = Fehlt deine hier, suche deinen Platz auf der Seite, auf der du dich angemeldet hast.
expired-button = Neuen Link senden

find-title = Meinen Platz finden
find-text = Gib die Adresse ein, mit der du dich eingetragen hast, und wir schicken dir einen Code und deinen Link.
find-button = Meinen Link senden

## The status page

status-title = Dein Platz auf der Warteliste
status-rank = Nr. { GROUPED($rank) }
status-waiting = { $count ->
        [one] 1 Person wartet
       *[other] von { GROUPED($count) } Wartenden
    }
story-joined = Du hast als Nummer { GROUPED($position) } angefangen.
story-by-joining = Die Plätze richten sich nach dem Zeitpunkt der Anmeldung, wenn man rechtzeitig bestätigt.
story-passed = Jemand hat sich vor dir angemeldet und nach dir bestätigt, und steht deshalb jetzt vor dir.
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
story-title = So kommt dein Platz zustande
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
share-not-copied = Der Browser hat das Kopieren nicht erlaubt. Der Link ist markiert und lässt sich von Hand kopieren.
share-sheet = Teilen …
share-by-email = E-Mail
share-qr = QR-Code deines Links
share-message = Komm mit mir auf die Warteliste für { $product }

rewards-title = Belohnungen
reward-reached = Erreicht
reward-next = { $count ->
        [one] Noch 1 Person bis zu:
       *[other] Noch { GROUPED($count) } Personen bis zu:
    }
reward-first = { $count ->
        [one] Für 1 Person bekommst du:
       *[other] Für { GROUPED($count) } Personen bekommst du:
    }
reward-progress = { GROUPED($count) } von { GROUPED($needed) } { $needed ->
        [one] Empfehlung
       *[other] Empfehlungen
    }

friends-title = Deine Empfehlungen
friends-note = Eine Person erscheint hier, sobald sie ihre E-Mail-Adresse bestätigt hat.
friends-older = Frühere Empfehlungen
friend-erased = Eine Person, deren Daten gelöscht sind
credit-counted = Gezählt
credit-in-review = Noch nicht gezählt: wartet auf eine Prüfung
credit-withdrawn = Nicht gezählt: nach einer Prüfung zurückgenommen
credit-own-mailbox = Nicht gezählt: Das ist dein eigenes Postfach
credit-mailbox-counted = Nicht gezählt: Dieses Postfach wurde schon einmal gezählt
credit-rejoined = Nicht gezählt: Die Person stand schon einmal auf der Liste
credit-referrer-away = Nicht gezählt: Du hattest die Liste zu der Zeit verlassen
credit-referrals-off = Nicht gezählt: Empfehlungen waren zu der Zeit ausgeschaltet

leaderboard-title = Bestenliste
leaderboard-empty = Bisher hat niemand jemanden mitgebracht.
leaderboard-you = Du
leaderboard-friends = { GROUPED($count) } { $count ->
        [one] Empfehlung
       *[other] Empfehlungen
    }

## A person's own entry

entry-title = Deine E-Mails und Daten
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
updates-sample = Dieser Link stammt aus einer Test-E-Mail, darum gibt es nichts abzubestellen. In einer echten E-Mail lassen sich damit die Neuigkeiten abbestellen.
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
erase-backups = Aus unseren automatischen Sicherungen verschwinden deine Daten innerhalb von { $period }.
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
invite-given-away-title = Deine Einladung wurde genutzt
invite-given-away-text = Jemand hat sich mit deiner Einladung und einer anderen E-Mail-Adresse bei { $product } registriert. Wenn du das warst, melde dich dort mit jener Adresse an. Eine Einladung gilt nur einmal.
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
mail-confirm-again-subject = Möchtest du deinen Platz auf der Warteliste für { $product } noch?
mail-confirm-again-text = Diese Adresse wurde für { $product } eingetragen und noch nicht bestätigt. Ein Klick genügt.
mail-last-call-subject = Der Einlass zu { $product } hat begonnen: Bestätige deine Adresse
mail-last-call-text = Wir haben begonnen, Zugänge zu { $product } zu vergeben. Diese Adresse wurde dafür eingetragen und ist noch nicht bestätigt. Nur wer bestätigt hat, kann einen Zugang bekommen.
mail-last-call-button = Meine Adresse bestätigen
mail-import-text = Du hast dich früher für { $product } angemeldet, und die Warteliste ist hierher umgezogen. Bestätige, um einen Platz zu behalten.
mail-confirm-note = Der Link läuft nach { $life } ab. Wenn du dich nicht eintragen wolltest, ignoriere diese E-Mail. Dann kommst du nicht auf die Liste.
mail-digits-preview = { $code } ist dein Bestätigungscode.
mail-digits-text = Fragt die Seite, auf der du deine Adresse eingegeben hast, nach einem sechsstelligen Code, gib diesen ein:
mail-digits-note = Er gilt einmal und höchstens einen Tag. Gib ihn nicht weiter, egal wer fragt: Wer ihn hat, kann deine Seite öffnen.
mail-welcome-subject = Du bist Nummer { GROUPED($position) } auf der Warteliste für { $product }
mail-welcome-text = Dein Platz ist bestätigt. Wir melden uns, wenn du an der Reihe bist.
mail-rank = Im Moment bist du Nummer { GROUPED($rank) } auf der Liste.
mail-keep-private = Der Button öffnet deine eigene Seite. Behalte diesen Link also für dich.
mail-reminder-subject = Hier ist noch einmal dein Link für { $product }
mail-reminder-text = Du stehst schon auf der Warteliste und musst nichts weiter tun.
mail-reminder-expired = Deine Einladung gilt nicht mehr. Auf deiner Seite steht, warum, und was du tun kannst.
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
coupon-code = Dein Code dafür:
coupon-owed = Die Codes dafür sind gerade aufgebraucht. Wir schicken dir deinen, sobald es neue gibt.
coupons-title = Deine Prämiencodes
coupon-claim = Meinen Code schicken
coupon-not-now = Im Moment gibt es keinen Code für dich. Bitte frag später noch einmal.
coupon-again = Code noch einmal schicken
done-coupon-again = Dein Code kommt per E-Mail.
reward-held = Wird geprüft
mail-prize-subject = Du hast einen Preis von { $product } gewonnen
mail-prize-text = Der Wettbewerb ist entschieden, und dieser Preis gehört dir:
mail-prize-next = Wie die Preise übergeben werden, steht in den Regeln. Deine Seite führt zu ihnen und zu den Ergebnissen.
mail-declined-subject = Dein Preis von { $product } wurde weitergegeben
mail-declined-text = Das Team hat vermerkt, dass du diesen Preis abgelehnt hast. Er geht deshalb an die nächste Person. Falls das nicht stimmt, sag dem Team bitte Bescheid.
step-nudge-subject = Komm früher zu { $product }
step-nudge-subject-applying = Kennst du jemanden, dem { $product } gefallen würde?
step-nudge-text = Du stehst auf Platz { $rank }. Jede Person, die über deinen Link beitritt, bringt dich weiter nach vorn: { $share }
step-nudge-text-applying = Freunde können über deinen Link beitreten: { $share }
step-friend-subject = Jemand ist über deinen Link beigetreten, und du rückst vor
step-friend-subject-applying = Jemand ist über deinen Link beigetreten
step-friend-text = Du stehst bei { $product } jetzt auf Platz { $rank }. Freunde bisher: { $referrals }. Hier ist dein Link für die nächsten: { $share }
step-friend-text-applying = Danke, dass du von { $product } erzählst. Freunde bisher: { $referrals }. Hier ist dein Link für die nächsten: { $share }
step-check-in-subject = Du stehst weiter auf der Liste für { $product }
step-check-in-text = Danke für deine Geduld. Du stehst auf Platz { $rank }, und wir schreiben dir, sobald du dran bist. [Deine Seite öffnen]({ $status } "button")
step-check-in-text-applying = Danke für deine Geduld. Wir schreiben dir, wenn ein Platz für dich frei ist. [Deine Seite öffnen]({ $status } "button")
contest-upcoming = Dieser Wettbewerb beginnt in { $wait }, am { $time }.
contest-running = Bring Freunde mit und gewinne. Der Wettbewerb endet in { $wait }, am { $time }.
contest-ending = Der Wettbewerb endet in { $wait }, am { $time }.
contest-frozen = Der Wettbewerb ist beendet. Das Team prüft die Teilnahmen.
contest-published = Die Teilnehmerliste steht fest. Die Verlosung findet am { $time } oder kurz danach statt.
contest-decided = Der Wettbewerb ist entschieden.
contest-cancelled = Dieser Wettbewerb wurde am { $time } abgesagt. Die Begründung: { $reason }
contest-top-prize = Platz { $place }
contest-draw-prize = Per Los
contest-more = Alle Preise und die Regeln
contest-results = Ergebnisse und Regeln
contest-not-entered = Du nimmst teil, sobald jemand über deinen Link beitritt und bestätigt.
contest-own-friends = Deine Freunde, die dabei zählen: { GROUPED($count) }.
contest-own-place = Du liegst auf Platz { $place }.
contest-own-code = Dein Code auf der öffentlichen Liste:
contest-own-out = Du nimmst an diesem Wettbewerb nicht mehr teil.
contest-own-disqualified = Das Team hat dich von diesem Wettbewerb ausgeschlossen.
contest-own-prize = Du hast gewonnen: { $prize }
contest-own-declined = Dein Preis ist als abgelehnt vermerkt.
contest-own-no-prize = Diesmal hast du nicht gewonnen.
contest-prizes = Preise
contest-no-winner = Nicht vergeben
contest-rules = Regeln
contest-how = Es zählen Freunde, die von { $start } bis { $end } bestätigen. Die Spitzenpreise gehen an die mit den meisten, bei Gleichstand an die Person, die zuerst so weit war. Bei einer Verlosung ist jeder Freund ein Los. Niemand gewinnt zweimal.
contest-check = Prüf es selbst
contest-counts = Die Liste wurde am { $time } veröffentlicht. Teilnehmende: { GROUPED($count) }. Ausgeschlossen: { GROUPED($disqualified) }.
contest-hash = SHA-256 der Liste:
contest-round = Die Verlosung nimmt ihren Zufall aus Runde { $round } von drand, einer öffentlichen Zufallsquelle. Als die Liste feststand, konnte niemand diese Runde kennen.
contest-declined = Haben einen Preis abgelehnt:
contest-limits = Das zeigt, dass die Gewinner aus der Liste folgen. Dass hinter jeder Teilnahme ein echter Mensch steht, kann es nicht zeigen.
contest-list-file = Liste herunterladen
contest-results-file = Ergebnisse herunterladen
contest-verify = Dieser Befehl prüft die Datei:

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
code-unknown = Diesen Code kennen wir nicht. Bitte prüfe die Schreibweise.
code-unknown-digits = Diesen Code kennen wir nicht. Ist es der sechsstellige Code aus unserer E-Mail, drücke dort den Button oder gib den Code auf der Seite ein, auf der du deine Adresse eingegeben hast.
code-used = Dieser Code ist aufgebraucht.
code-ended = Dieser Code gilt nicht mehr.
code-guessing = Von hier wurden zu viele falsche Codes versucht. In { $wait } kannst du es wieder versuchen.
code-not-used = Der Code wurde nicht eingelöst, und es hat sich nichts geändert.
error-captcha-missing = Noch ein Schritt: Eine kurze Prüfung (Captcha) hält Spam fern. Bitte sende das Formular von hier aus noch einmal.
error-captcha-wrong = Die Spam-Prüfung (Captcha) ist fehlgeschlagen, abgelaufen oder wurde schon verwendet. Bitte versuch es noch einmal.
error-captcha-unverifiable = Wir konnten den Dienst für die Spam-Prüfung (Captcha) nicht erreichen. Bitte versuch es gleich noch einmal.
error-invalid-token = Der Link ist unvollständig, abgelaufen oder wurde durch einen neueren ersetzt.
error-invalid-code = Dieser Code funktioniert nicht. Nimm die sechs Ziffern aus unserer neuesten E-Mail oder öffne den Link darin.
error-not-found = Unter dieser Adresse gibt es nichts.
error-too-large = Das sind mehr Daten, als hier gesendet werden können: Die Grenze liegt bei { $limit }. Bitte weniger senden.
error-too-many-requests = Zu viele Anfragen. Bitte versuch es in { $wait } noch einmal.
error-allowance-used = Das sind { $used } von { $limit }, die in { $period } erlaubt sind. Bitte versuch es in { $wait } noch einmal.
error-overloaded = Bei uns ist gerade sehr viel los, und wir konnten das nicht abschließen. Bitte versuch es in ein paar Sekunden noch einmal.
error-fault = Bei uns ist etwas schiefgegangen. Bitte versuch es später noch einmal.
error-offline = Die Warteliste war nicht erreichbar. Bitte prüfe deine Verbindung und versuch es noch einmal.

## Codes, guest passes and rejection

code-ask = Hast du einen Code?
code-label = Dein Code oder Gästepass
code-title = Du bist zu { $product } eingeladen
code-lead = Gib deine Adresse an und bestätige sie, dann bist du ohne Warten dabei.
code-pill = Code { $code }: ohne Warten
code-pass-pill = Dein Gästepass: ohne Warten
code-button = Lass mich rein
code-offer-line = Du kannst dich unten trotzdem auf die Warteliste setzen.
code-too-late = Als du bestätigt hast, konnte dein Code dich nicht mehr hineinlassen.
done-code = Dein Code hat dich hineingelassen.
ticket-code-title = Du bist fast dabei
ticket-code-text = Dein Code wird beim Bestätigen eingelöst. Gilt er dann noch, bist du sofort dabei.
confirm-text-code = Du bist noch nicht fertig. Drück auf den Knopf, um deinen Code für { $product } einzulösen.
mail-code-subject = Bestätige deine Adresse für den Zugang zu { $product }
mail-code-text = Ein Klick löst deinen Code ein. Gilt er noch, bist du ohne Warten dabei.
mail-admission-text = Dein Code hat dich ohne Warten zu { $product } hineingelassen.
mail-admission-page = Dieser Link öffnet deine eigene Seite. Behalte ihn also für dich:
passes-title = Deine Gästepässe
passes-left = Übrige Pässe: { $count }.
passes-used = { $count ->
    [one] 1 Gast ist mit deinem hereingekommen.
   *[other] { $count } Gäste sind mit deinen hereingekommen.
}
passes-by-mail = Deine Pässe kommen nur per E-Mail, weil diese Seite oft weitergegeben wird.
passes-again = Schick mir meine Pässe
passes-none = Du hast keinen Pass mehr, darum wurde nichts gesendet.
done-passes-again = Wir schicken dir deine Pässe.
mail-passes-subject = Deine Gästepässe für { $product }
mail-passes-text = { $count ->
    [one] Du kannst 1 Gast ohne Warten zu { $product } mitbringen. Schick ihm diesen Link:
   *[other] Du kannst { $count } Gäste ohne Warten zu { $product } mitbringen. Schick jedem einen dieser Links:
}
mail-passes-note = Ein Pass lässt eine Person hinein: die erste, die damit ihre Adresse bestätigt.
own-page-title = Deine Seite
applied-title = Wir haben deine Bewerbung
applied-text = Du musst nichts weiter tun. Wenn wir dich zu { $product } hineinlassen können, schreiben wir dir.
ticket-applied = Sie zählt, sobald du deine Adresse bestätigt hast.
rejected-title = Zu deiner Anfrage für { $product }
rejected-text = Danke für dein Interesse. Leider können wir dich derzeit nicht hineinlassen.
rejected-page = Wir können dich derzeit nicht hineinlassen. Unten kannst du deine Daten herunterladen oder löschen.
updates-none = Wir schicken dir keine Neuigkeiten.
mail-reminder-page = Wir haben deine Adresse schon. Dieser Knopf öffnet deine Seite.

## Where a product hides ranks, each of these takes the place of the message without its ending

join-title-applying = Bewirb dich für den Zugang zu { $product }
join-lead-applying = Bewirb dich mit deiner Adresse. Wir schreiben dir, wenn wir dich hineinlassen können.
join-button-applying = Bewerben
how-join-applying = Bewirb dich
how-join-text-applying = Gib deine Adresse an. Der Code oder der Link in unserer E-Mail bestätigt sie.
how-invite-text-applying = Wir schreiben dir, wenn wir dich hineinlassen können.
question-when-text-applying = Wir wählen unter den Bewerbungen aus. Du bekommst eine E-Mail, wenn wir dich hineinlassen können.
question-address-text-applying = Auf deiner Seite kannst du Neuigkeiten abbestellen, deine Bewerbung zurückziehen und deine Daten herunterladen oder löschen.
consent-applying = Ich möchte E-Mails zu meiner Bewerbung und zum Start von { $product } erhalten. Ich kann sie jederzeit abbestellen.
error-closed-applying = Wir nehmen keine Bewerbungen mehr an. Wenn du dich schon beworben hast, liegt uns deine weiter vor.
code-offer-line-applying = Du kannst dich unten trotzdem bewerben.
inbox-text-find-applying = Wenn sich diese Adresse beworben hat, enthält unsere neueste E-Mail an sie einen Code und einen Link zu deiner Seite. Solange sie ungenutzt ist, senden wir höchstens eine pro Stunde.
ticket-title-applying = Deine Bewerbung
ticket-confirmed-before-applying = Schon bestätigt? Dann ist nichts weiter zu tun.
confirm-text-applying = Du bist noch nicht fertig. Drück auf den Knopf, um deine Bewerbung für { $product } zu bestätigen.
confirm-button-applying = Meine Bewerbung bestätigen
find-title-applying = Meine Bewerbung finden
status-title-applying = Deine Bewerbung
share-text-applying = Teile deinen Link mit allen, denen es gefallen könnte:
updates-on-applying = Du bekommst Neuigkeiten zu { $product }. Wenn du sie abbestellst, bleibt deine Bewerbung bestehen.
updates-stopped-applying = Du bekommst keine Neuigkeiten mehr. Deine Bewerbung bleibt bestehen.
updates-pending-applying = Du hast deine Adresse nicht bestätigt, darum zählt deine Bewerbung noch nicht. Du kannst unsere E-Mails trotzdem abbestellen.
updates-left-applying = Deine Bewerbung ist zurückgezogen, darum bekommst du keine Neuigkeiten.
leave-title-applying = Meine Bewerbung zurückziehen
leave-text-applying = Wir schicken dir einen Link, mit dem du dich wieder bewerben kannst.
leave-text-blocked-applying = Wir können dir keinen Link für eine neue Bewerbung schicken.
leave-not-in-line-applying = Es gibt keine offene Bewerbung, die du zurückziehen könntest.
left-title-applying = Du hast deine Bewerbung zurückgezogen
removed-title-applying = Deine Bewerbung ist nicht mehr offen
come-back-applying = Wieder bewerben
come-back-text-applying = Du kannst dich jederzeit wieder bewerben.
came-back-text-applying = Du hast deine Bewerbung zurückgezogen und dich seitdem wieder beworben.
credit-referrer-away-applying = Nicht gezählt: Deine Bewerbung war damals nicht offen
erase-text-applying = Das entfernt deine Adresse, deine Antworten und deine Bewerbung. Wir behalten nur codierte Fingerabdrücke gegen Missbrauch.
invite-title-applying = Du bist eingeladen
invite-expired-text-applying = Deine Einladung wurde nicht rechtzeitig genutzt. Du kannst dich wieder bewerben.
invite-gone-text-applying = Wir schreiben dir wieder, wenn wir dich hineinlassen können.
see-your-place-applying = Meine Seite öffnen
mail-confirm-subject-applying = Bestätige deine Bewerbung für { $product }
mail-confirm-text-applying = Ein Klick, und deine Bewerbung zählt.
mail-confirm-again-subject-applying = Möchtest du dich noch für { $product } bewerben?
mail-import-text-applying = Du hast dich früher für { $product } beworben, und die Bewerbungen sind hierher umgezogen. Bestätige, um deine zu behalten.
mail-welcome-subject-applying = Wir haben deine Bewerbung für { $product }
mail-welcome-text-applying = Deine Adresse ist bestätigt. Wir schreiben dir, wenn wir dich hineinlassen können.
mail-reminder-text-applying = Wir haben deine Bewerbung, es ist also nichts weiter zu tun.
mail-reminder-left-applying = Deine Bewerbung ist nicht mehr offen, und du kannst dich jederzeit wieder bewerben.
mail-left-subject-applying = Du hast deine Bewerbung für { $product } zurückgezogen
mail-left-text-applying = Wenn du es dir anders überlegst, kannst du dich wieder bewerben.
