# French. Model-translated from en.ftl, and not reviewed by a native speaker.
# The plural category "one" includes 0, so its variants show the variable.

language-name = Français
languages = Langues
thousands-separator = { "\u202F" }
privacy = Confidentialité
optional = (facultatif)
choose = Choisir…
to-start = Aller à l’accueil

seconds = { $count } { $count ->
        [one] seconde
       *[other] secondes
    }
minutes = { $count } { $count ->
        [one] minute
       *[other] minutes
    }
hours = { $count } { $count ->
        [one] heure
       *[other] heures
    }
days = { $count } { $count ->
        [one] jour
       *[other] jours
    }

## Joining

products-title = Listes d’attente
products-none = Aucune liste d’attente n’est encore ouverte.
join-title = Rejoignez la liste d’attente pour { $product }
join-lead = Profitez d’un accès en avant-première. Laissez votre adresse, nous vous gardons une place.
join-invited = Quelqu’un vous invite
join-button = Rejoindre la liste d’attente
join-count = { $count ->
        [one] { GROUPED($count) } personne attend.
       *[other] { GROUPED($count) } personnes attendent.
    }
closed-title = La liste d’attente pour { $product } est fermée
email-label = Adresse e-mail
email-placeholder = vous@example.com
did-you-mean = Vouliez-vous dire { $domain } ?
consent = J’accepte de recevoir des e-mails sur ma place dans la file et sur le lancement de { $product }. Je peux les arrêter à tout moment.
captcha-needs-scripts = Ce formulaire a besoin de JavaScript pour une courte vérification antispam. Merci de l’activer et de recharger la page.
captcha-needs-https = La vérification antispam de ce formulaire ne fonctionne qu’en https. Ouvrez la page avec https:// ou prévenez l’équipe du site.

inbox-title = Consultez votre boîte de réception
inbox-text = Nous vous envoyons un lien. Ouvrez-le pour obtenir votre place dans la file.
inbox-text-find = Si cette adresse est sur la liste, nous lui envoyons un lien vers votre place.
inbox-typo = Si oui, saisissez à nouveau votre adresse.
inbox-printed = Ce serveur n’a pas encore de service d’envoi : l’e-mail s’affiche dans le terminal où il tourne.
inbox-paused = Nos e-mails sont retardés pour le moment. Votre demande est enregistrée, et le lien partira dès que possible.
inbox-delay = Beaucoup de monde s’inscrit en ce moment : l’e-mail arrivera dans environ { $wait }.
inbox-help = Rien reçu ? Regardez dans vos courriers indésirables. Nous envoyons au plus un e-mail par heure.
inbox-again = Utiliser une autre adresse

confirm-title = Plus qu’une étape
confirm-text = Ce n’est pas tout à fait fini. Appuyez sur le bouton pour obtenir votre place sur la liste d’attente pour { $product }.
confirm-text-launched = Ce n’est pas encore fini. L’attente est terminée : appuyez sur le bouton pour accéder à { $product }.
confirm-button = Confirmer ma place

expired-title = Ce lien ne fonctionne plus
expired-text = Il a expiré ou a été remplacé. Saisissez l’adresse de votre inscription. Si elle est toujours sur la liste, nous vous enverrons un nouveau lien.
expired-which = Liste d’attente
expired-button = Recevoir un nouveau lien

find-title = Retrouver ma place
find-text = Saisissez l’adresse utilisée lors de votre inscription, et nous vous enverrons votre lien.
find-button = Recevoir mon lien

## The status page

status-title = Votre place dans la file
status-rank = n° { GROUPED($rank) }
status-waiting = { $count ->
        [one] { GROUPED($count) } personne attend
       *[other] sur { GROUPED($count) } personnes en attente
    }
story-joined = À votre inscription, vous aviez le numéro { GROUPED($position) }.
story-forward = Depuis, vous avez avancé de { GROUPED($places) } { $places ->
    [one] place
   *[other] places
}.
story-back = Depuis, vous avez reculé de { GROUPED($places) } { $places ->
    [one] place
   *[other] places
}, car l’ordre de la file a changé.
story-came-back = Vous avez ensuite repris une place, en fin de file.
story-friends = { $count ->
    [one] 1 ami compte
   *[other] { GROUPED($count) } amis comptent
} pour vous, ce qui vaut jusqu’à { GROUPED($places) } { $places ->
    [one] place
   *[other] places
}.
story-friends-no-gain = { $count ->
        [one] { GROUPED($count) } proche a
       *[other] { GROUPED($count) } proches ont
    } rejoint la liste grâce à votre lien.
story-one-more = En ce moment, une personne de plus vous ferait passer au numéro { GROUPED($rank) }.
story-first = Il n’y a personne devant vous.
story-reranking = La file est en cours de reclassement : ces chiffres peuvent changer dans un instant.

share-title = Invitez vos proches
share-text = { $boost ->
        [0] Partagez votre lien avec les personnes que cela pourrait intéresser :
        [one] Chaque personne qui s’inscrit avec votre lien et confirme peut vous faire gagner { GROUPED($boost) } place :
       *[other] Chaque personne qui s’inscrit avec votre lien et confirme peut vous faire gagner { GROUPED($boost) } places :
    }
share-label = Votre lien d’invitation
share-copy = Copier
share-copied = Copié
share-sheet = Partager…
share-by-email = E-mail
share-qr = Code QR de votre lien
share-message = Rejoignez-moi sur la liste d’attente pour { $product }

rewards-title = Récompenses
reward-reached = Obtenue
reward-progress = { GROUPED($count) } sur { GROUPED($needed) } { $needed ->
        [one] proche
       *[other] proches
    }

friends-title = Vos proches
friends-note = Une personne apparaît ici dès qu’elle a confirmé son adresse e-mail.
friends-older = Invitations précédentes
friend-erased = Une personne dont les données sont effacées
credit-counted = Invitation comptée
credit-withdrawn = Non comptée : retirée après vérification
credit-own-mailbox = Non comptée : c’est votre propre boîte e-mail
credit-mailbox-counted = Non comptée : cette boîte e-mail a déjà compté une fois
credit-rejoined = Non comptée : cette personne avait déjà été sur la liste
credit-referrer-away = Non comptée : vous aviez alors quitté la file
credit-referrals-off = Non comptée : le parrainage était alors désactivé

leaderboard-title = Classement
leaderboard-empty = Personne n’a encore fait venir de proche.
leaderboard-friends = { GROUPED($count) } { $count ->
        [one] proche
       *[other] proches
    }

## A person's own entry

entry-title = Votre inscription
message-title = Écrivez-nous
message-label = Votre message. Nous vous répondrons par e-mail.
message-button = Envoyer le message
message-empty = Écrivez d’abord un message.
message-nobody = Les messages ne peuvent pas être remis pour le moment, le vôtre n’a donc pas été envoyé.
done-message = Votre message est en route.
mail-blocked-write = Écrivez-nous ci-dessous, et nous pourrons y remédier.
mail-blocked = Nous ne pouvons pas écrire à votre adresse, car un e-mail précédent a été rejeté ou signalé comme spam.
done-before = Cela avait déjà été envoyé, rien de plus n’a donc été fait.

updates-title = Actualités par e-mail
updates-on = Vous recevez les actualités de { $product }. Si vous les arrêtez, vous gardez votre place dans la file.
updates-stopped = Vous ne recevez plus les actualités. Votre place dans la file n’a pas changé.
updates-stopped-no-place = Vous ne recevez plus d’actualités.
updates-on-no-place = Vous recevez les actualités de { $product }.
updates-pending = Vous n’avez pas confirmé votre adresse, vous n’êtes donc pas dans la file. Vous pouvez tout de même arrêter nos e-mails.
updates-left = Vous n’êtes plus dans la file, vous ne recevez donc pas d’actualités.
updates-resumed = Vous recevrez de nouveau les actualités.
stop-updates = Arrêter les actualités
resume-updates = Reprendre les actualités

replace-title = Remplacer mes liens
replace-text = Si quelqu’un d’autre a le lien de cette page, remplacez-le. Tous les liens que nous vous avons envoyés cesseront de fonctionner, et vous en recevrez un nouveau par e-mail. Votre lien d’invitation ne change pas.
replaced-text = Vos anciens liens ne fonctionnent plus. Nous vous en envoyons un nouveau.

leave-title = Quitter la file
leave-text = Vous renoncez à votre place. Nous vous enverrons un lien pour revenir, en fin de file.
leave-not-in-line = Vous n’êtes plus dans la file, il n’y a donc rien à quitter.
leave-text-blocked = Vous renoncez à votre place. Nous ne pouvons pas vous envoyer de lien pour revenir.
left-title = Vous avez quitté la file
removed-title = Vous n’êtes plus dans la file
left-text = Nous vous envoyons un lien, au cas où vous changeriez d’avis.
come-back = Revenir dans la file
come-back-text = Vous pouvez revenir à tout moment, en fin de file.
come-in = Me faire entrer
come-back-launched = L’attente est terminée et tout le monde peut entrer. Vous aussi.
came-back-text = Vous aviez quitté la file, et vous êtes de retour depuis.
done-come-back = Quel plaisir de vous revoir.

data-title = Télécharger ou effacer mes données
data-agreed = Le { $date }, vous avez accepté ceci :
data-by-mail = Pour vérifier qu’il s’agit bien de vous, nous vous envoyons d’abord un lien par e-mail.
data-blocked = Il faut pour cela un lien par e-mail, que nous ne pouvons pas envoyer à votre adresse. Adressez-vous directement à nous.
data-link-button = Recevoir le lien
done-data-link = Nous vous envoyons un lien. Il est valable { $life }.
download-title = Télécharger mes données
download-text = Tout ce que nous conservons à votre sujet, dans un seul fichier JSON.
erase-title = Effacer mes données
erase-text = Votre adresse, vos réponses et votre place dans la file seront supprimées. Nous ne gardons que des empreintes codées, pour prévenir les abus.
erase-sure = Je comprends que cette action est irréversible
erased-title = Vos données sont effacées
erased-text = Vous n’êtes plus sur la liste d’attente, et nous ne vous écrirons plus.

## Invites

invite-title = C’est votre tour
invite-text = L’attente est terminée : nous vous invitons à rejoindre { $product }.
invite-button = Accepter mon invitation
invite-code = Votre code d’invitation, à usage unique :
invite-life = L’invitation est valable { $life }.
invite-expired-title = Votre invitation a expiré
invite-expired-text = Votre invitation n’a pas été utilisée à temps. Vous pouvez revenir en fin de file, et nous vous inviterons de nouveau quand ce sera votre tour.
invite-gone-title = Cette invitation n’est plus valable
invite-gone-text = Si vous êtes toujours dans la file, nous vous écrirons de nouveau quand ce sera votre tour.
invite-again = M’envoyer mon invitation
done-invite-again = Nous vous envoyons votre invitation.
invite-none = Vous n’avez pas d’invitation en cours, rien n’a donc été envoyé.
invite-again-later = Nous vous avons écrit récemment, rien n’a donc été envoyé. Vous pourrez redemander dans { $wait }.
status-invite-undelivered = Le dernier e-mail contenant votre invitation n’a pas pu être remis.
status-invite-by-mail = Le lien qui vous fait entrer n’arrive que par e-mail, car cette page circule souvent.
status-launched = L’attente est terminée : tout le monde accède à { $product }. Rechargez cette page dans un instant.
status-estimate = Nous ouvrons { GROUPED($size) } accès par jour. À ce rythme, votre tour viendra dans environ { $wait }. Les parrainages, les vôtres comme ceux des autres, peuvent changer cela.
admitted-title = Vous y êtes
admitted-text = Vous avez accès à { $product } et n’êtes plus dans la file.
admitted-button = Aller sur { $product }
mail-invite-subject = Votre invitation pour { $product }
mail-invite-reminder-subject = Votre invitation pour { $product } expire bientôt
mail-invite-reminder-text = Votre invitation vous attend toujours. C’est le seul rappel que nous vous enverrons.
error-invite-redeemed = Cette invitation a déjà été utilisée.
error-invite-expired = Cette invitation a expiré.

## Mail

see-your-place = Voir ma place
plain-number = { GROUPED($number) }
mail-confirm-subject = Confirmez votre place sur la liste d’attente pour { $product }
mail-confirm-text = Un clic, et votre place est réservée.
mail-import-text = Vous aviez demandé à rejoindre { $product }, dont la liste d’attente se trouve désormais ici. Confirmez pour y garder une place.
mail-confirm-note = Le lien est valable { $life }. Si vous n’avez rien demandé, ignorez cet e-mail : votre adresse ne sera pas ajoutée.
mail-welcome-subject = Vous avez le numéro { GROUPED($position) } sur la liste d’attente pour { $product }
mail-welcome-text = Votre place est confirmée. Nous vous écrirons quand ce sera votre tour.
mail-rank = En ce moment, vous avez le numéro { GROUPED($rank) } dans la file.
mail-keep-private = Gardez cet e-mail : son bouton ouvre votre page personnelle, merci donc de ne pas le transférer.
mail-reminder-subject = Voici à nouveau votre lien pour { $product }
mail-reminder-text = Vous êtes déjà sur la liste d’attente, vous n’avez rien d’autre à faire.
mail-reminder-left = Vous n’êtes plus dans la file, et vous pouvez revenir à tout moment.
mail-not-you = Si vous n’avez pas demandé cet e-mail, vous pouvez l’ignorer. Rien n’a changé.
mail-new-links-subject = Votre nouveau lien pour { $product }
mail-new-links-text = Vos anciens liens ne fonctionnent plus. Utilisez désormais celui-ci.
mail-left-subject = Vous avez quitté la liste d’attente pour { $product }
mail-left-text = Si vous changez d’avis, vous pouvez revenir en fin de file.
mail-data-subject = Vos données chez { $product }
mail-data-text = Utilisez ce lien pour télécharger ou effacer vos données. Il est valable { $life }.
mail-reward-subject = { $product } vous offre une récompense
mail-reward-text = { $count ->
        [one] { GROUPED($count) } proche a
       *[other] { GROUPED($count) } proches ont
    } rejoint la liste grâce à votre lien, et vous avez obtenu cette récompense :

## Refusals

address-empty = Saisissez votre adresse e-mail.
address-no-at-sign = Une adresse e-mail doit contenir un @, comme vous@example.com.
address-too-long = Cette adresse est trop longue : au plus 64 caractères avant le @, et 254 en tout.
address-local-part = Vérifiez la partie avant le @. Elle ne peut contenir ni espaces, ni accents, ni guillemets, ni parenthèses ou crochets, ni points à la suite, au début ou à la fin.
address-domain = Vérifiez la partie après le @. Ce doit être un domaine, comme example.com.
address-blocked = Les adresses chez { $domain } ne sont pas acceptées. Merci d’en utiliser une autre.
answers-not-object = Les réponses doivent former un objet JSON, avec un membre par question.
answers-too-long = Ensemble, les réponses sont trop longues. Raccourcissez-les d’au moins { $percent } %.
answer-required = Merci de répondre à cette question.
answer-must-tick = Cochez cette case pour continuer.
answer-unknown-choice = Merci de choisir parmi les réponses proposées.
answer-not-text = Cette réponse doit être du texte.
answer-not-boolean = Cette réponse doit être true ou false.
text-one-line = Merci de vous en tenir à une seule ligne.
text-control-characters = Ce texte contient des caractères de contrôle invisibles. Merci de le saisir à nouveau.
text-too-long = Ce texte compte { GROUPED($length) } caractères, et la limite est de { GROUPED($limit) }.

problem-not-found = Page introuvable
problem-wait = Merci de patienter un instant
problem-other = Cela n’a pas fonctionné
problem-reference = Référence : { $id }
error-unknown-product = Aucune liste d’attente ne porte ce nom. Il est peut-être mal écrit, ou la liste a été supprimée.
error-closed = Cette liste d’attente ne prend plus d’inscriptions. Si vous y êtes déjà, vous gardez votre place.
error-captcha-missing = Encore une étape : une courte vérification (captcha) écarte le spam. Merci de renvoyer le formulaire depuis cette page.
error-captcha-wrong = La vérification antispam (captcha) a échoué, a expiré ou a déjà servi. Merci de réessayer.
error-captcha-unverifiable = Nous n’avons pas pu joindre le service de vérification antispam (captcha). Merci de réessayer dans un instant.
error-invalid-token = Le lien est incomplet, a expiré ou a été remplacé par un lien plus récent.
error-not-found = Il n’y a rien à cette adresse.
error-too-large = C’est plus de données qu’on ne peut en envoyer ici : la limite est de { $limit }. Envoyez-en moins.
error-too-many-requests = Trop de requêtes. Merci de réessayer dans { $wait }.
error-allowance-used = Cela fait { $used } sur un maximum de { $limit } en { $period }. Merci de réessayer dans { $wait }.
error-overloaded = Il y a beaucoup de monde, et nous n’avons pas pu terminer. Merci de réessayer dans quelques secondes.
error-fault = Un problème est survenu de notre côté. Merci de réessayer plus tard.
