# French. Model-translated from en.ftl, and not reviewed by a native speaker.
# The plural category "one" includes 0, so its variants show the variable.

language-name = Français
languages = Langues
thousands-separator = { "\u202F" }
privacy = Confidentialité
optional = (facultatif)
choose = Choisir…
to-start = Aller à l’accueil
close = Fermer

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
second-step-title = Vous y êtes presque
how-title = Comment ça marche
how-join = Prenez un numéro
how-join-text = Laissez votre adresse et voyez aussitôt votre numéro. Le code ou le lien de notre e-mail le confirme.
how-share = Invitez vos amis
how-share-text = Vous recevez un lien à partager. Chaque ami qui s’inscrit grâce à lui et confirme peut vous faire avancer.
how-invite = Recevez votre invitation
how-invite-text = Nous vous écrivons quand vient votre tour. D’ici là, vous pouvez voir votre place à tout moment.
features-title = Ce qui vous attend
questions-title = Bon à savoir
question-when = Quand aurai-je accès ?
question-when-text = Les invitations partent du début de la file. Vous recevez un e-mail quand vient votre tour.
question-sooner = Puis-je entrer plus tôt ?
question-address = Et si je change d’avis ?
question-address-text = Sur votre page, vous pouvez arrêter nos nouvelles, quitter la file, et télécharger ou effacer vos données.
rewards-offer = Invitez des amis, gagnez des récompenses
countdown-title = C’est pour bientôt
countdown-days = jours
countdown-hours = heures
countdown-minutes = min
countdown-seconds = s
waiting-people = { $count ->
        [one] personne attend
       *[other] personnes attendent
    }
preview-my-place = Ma place dans la file
join-count = { $count ->
        [one] { GROUPED($count) } personne attend.
       *[other] { GROUPED($count) } personnes attendent.
    }
closed-title = La liste d’attente pour { $product } est fermée
email-label = Adresse e-mail
email-placeholder = vous@example.com
did-you-mean = Vouliez-vous dire { $domain } ?
keep-as-typed = Non, garder ma saisie
consent = J’accepte de recevoir des e-mails sur ma place dans la file et sur le lancement de { $product }. Je peux les arrêter à tout moment.
captcha-needs-scripts = Ce formulaire a besoin de JavaScript pour une courte vérification antispam. Merci de l’activer et de recharger la page.
captcha-needs-https = La vérification antispam de ce formulaire ne fonctionne qu’en https. Ouvrez la page avec https:// ou prévenez l’équipe du site.

inbox-title = Consultez votre boîte de réception
inbox-text-find = Si cette adresse est sur la liste, notre dernier e-mail contient un code et un lien vers votre place. Tant qu’il n’a pas servi, nous en envoyons au plus un par heure.
inbox-typo = Si oui, corrigez-la ci-dessous.
inbox-printed = Ce serveur n’a pas encore de service d’envoi : l’e-mail s’affiche dans le terminal où il tourne.
inbox-paused = Nos e-mails sont retardés pour le moment. Votre demande est enregistrée, et le lien partira dès que possible.
inbox-delay = Nos e-mails font la queue : le vôtre arrivera dans environ { $wait }.
inbox-help = Rien reçu ? Regardez dans vos courriers indésirables.
inbox-again = Utiliser une autre adresse
inbox-open = Ouvrir { $webmail }
inbox-sender = L’e-mail vient de { $sender }.
inbox-soon = En ce moment, nos e-mails partent en moins d’une minute.
not-you = Ce n’est pas vous ?
open-my-page = Ouvrir ma page
remembered-for = Pour { $address }
page-closed-title = Cette page est fermée dans ce navigateur
page-closed-text = Quelqu’un a appuyé ici sur « Ce n’est pas vous ? », et ce navigateur garde donc la page fermée pendant un jour. Si c’est la vôtre, « { $find } » la rouvre.
form-from-before = Ce formulaire a été ouvert avant que quelqu’un appuie sur « Ce n’est pas vous ? ». Vérifiez-le, puis renvoyez-le.

## The ticket

ticket-title = Votre ticket
ticket-you-are = Vous avez le numéro
ticket-held = Votre place est gardée jusqu’à { $life } après l’envoi de notre e-mail.
ticket-estimate = C’est une estimation. Votre place est fixée quand vous confirmez.
ticket-launched = L’attente est terminée. Confirmez votre adresse pour accéder à { $product }.
ticket-type-code = Saisissez le code de notre e-mail, ou ouvrez son lien. Il est adressé à
ticket-type-code-elsewhere = Saisissez le code de notre e-mail, ou ouvrez son lien.
ticket-correct = Mauvaise adresse ? Corriger
ticket-correct-own = Ne corrigez que votre propre ticket : il passe en entier à la nouvelle adresse, avec ses réponses et ses amis.
ticket-joined-again = Se réinscrire moins d’une heure après notre dernier e-mail n’en déclenche pas de nouveau.
ticket-code-label = Code à six chiffres
ticket-code-button = Confirmer
ticket-send-there = Envoyer à cette adresse
ticket-send-again = Renvoyer l’e-mail
ticket-sent-again = Nous avons reçu votre demande. Si un e-mail encore inutilisé est parti vers cette adresse il y a moins d’une heure, nous n’en renvoyons pas, et son code reste valable. Une même boîte en reçoit cinq par jour au plus.
ticket-corrected = Votre adresse est corrigée.
ticket-corrected-elsewhere = L’adresse a été corrigée depuis l’ouverture de cette page. Nous n’avons donc rien envoyé.
ticket-confirmed-title = Confirmé
ticket-confirmed-as = { $address } est confirmée. Il n’y a rien d’autre à faire ici.
ticket-confirmed-text = Votre adresse est confirmée. Il n’y a rien d’autre à faire ici.
ticket-confirmed-before = Déjà confirmé auparavant ? Alors ce ticket ne change rien, et le code ou le lien vous montre où vous en êtes.
ticket-friends = Inscriptions par votre lien
ticket-friends-count = Une personne compte dès que vous avez confirmé tous les deux, dans n’importe quel ordre.

## Signing in

sign-in-or = ou
sign-in-or-confirm = ou confirmez maintenant, sans e-mail
sign-in-with = Continuer avec { $provider }
sign-in-answer-first = Répondez d’abord à ces questions, puis continuez avec { $provider }.
sign-in-cancelled = La connexion a été annulée. Vous pouvez réessayer, ou continuer par e-mail.
sign-in-failed = La connexion avec { $provider } a échoué. Vous pouvez réessayer, ou continuer par e-mail.
sign-in-unvouched = { $provider } ne peut pas garantir que { $address } vous appartient. Continuez donc par e-mail.
sign-in-no-address = { $provider } ne nous a donné aucune adresse utilisable. Continuez donc par e-mail.
sign-in-expired = Cette connexion est terminée, ou a été commencée dans un autre navigateur. Veuillez recommencer.
sign-in-withdrawn = Ce mode de connexion n’est plus proposé. Continuez par e-mail.
sign-in-other-title = Utiliser cette adresse ?
sign-in-other-typed = Vous avez saisi { $typed }, mais votre compte { $provider } a cette adresse :
sign-in-other-ticket = Ce ticket est pour { $typed }, mais votre compte { $provider } a cette adresse :
sign-in-other-unknown = une autre adresse
sign-in-other-use = Utiliser cette adresse
sign-in-other-move = Transférer mon ticket à cette adresse
sign-in-other-not-mine = Ce ticket n’est pas le mien
sign-in-other-back = Retour
sign-in-unknown = { $address } n’est pas sur cette liste d’attente.

## Confirming

confirm-title = Plus qu’une étape
confirm-text = Ce n’est pas tout à fait fini. Appuyez sur le bouton pour obtenir votre place sur la liste d’attente pour { $product }.
confirm-text-launched = Ce n’est pas encore fini. L’attente est terminée : appuyez sur le bouton pour accéder à { $product }.
confirm-button = Confirmer ma place
confirm-answers = Nous garderons ces réponses
confirm-without-answers = Ce ne sont pas les miennes : confirmer sans elles

expired-title = Ce lien ne fonctionne plus
expired-text = Il a expiré ou a été remplacé. Saisissez l’adresse de votre inscription. Si elle est toujours sur la liste, nous vous enverrons un nouveau lien.
expired-which = Liste d’attente
expired-unlisted = Si la vôtre n’y figure pas, retrouvez votre place depuis la page où vous vous êtes inscrit.
expired-button = Recevoir un nouveau lien

find-title = Retrouver ma place
find-text = Saisissez l’adresse utilisée lors de votre inscription, et nous vous enverrons un code et votre lien.
find-button = Recevoir mon lien

## The status page

status-title = Votre place dans la file
status-rank = n° { GROUPED($rank) }
status-waiting = { $count ->
        [one] { GROUPED($count) } personne attend
       *[other] sur { GROUPED($count) } personnes en attente
    }
story-joined = À votre inscription, vous aviez le numéro { GROUPED($position) }.
story-by-joining = Les places suivent l’ordre d’inscription, si l’on confirme à temps.
story-passed = Une personne inscrite avant vous a confirmé après vous, et vous est donc passée devant.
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
story-title = Comment vous en êtes là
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
share-not-copied = Le navigateur n’a pas permis de copier le lien. Il est sélectionné et peut être copié à la main.
share-sheet = Partager…
share-by-email = E-mail
share-qr = Code QR de votre lien
share-message = Rejoignez-moi sur la liste d’attente pour { $product }

rewards-title = Récompenses
reward-reached = Obtenue
reward-next = { $count ->
        [one] Encore 1 ami pour obtenir :
       *[other] Encore { GROUPED($count) } amis pour obtenir :
    }
reward-first = { $count ->
        [one] Avec 1 ami, vous obtenez :
       *[other] Avec { GROUPED($count) } amis, vous obtenez :
    }
reward-progress = { GROUPED($count) } sur { GROUPED($needed) } { $needed ->
        [one] proche
       *[other] proches
    }

friends-title = Vos proches
friends-note = Une personne apparaît ici dès qu’elle a confirmé son adresse e-mail.
friends-older = Invitations précédentes
friend-erased = Une personne dont les données sont effacées
credit-counted = Invitation comptée
credit-in-review = Pas encore comptée : en attente de vérification
credit-withdrawn = Non comptée : retirée après vérification
credit-own-mailbox = Non comptée : c’est votre propre boîte e-mail
credit-mailbox-counted = Non comptée : cette boîte e-mail a déjà compté une fois
credit-rejoined = Non comptée : cette personne avait déjà été sur la liste
credit-referrer-away = Non comptée : vous aviez alors quitté la file
credit-referrals-off = Non comptée : le parrainage était alors désactivé

leaderboard-title = Classement
leaderboard-empty = Personne n’a encore fait venir de proche.
leaderboard-you = Vous
leaderboard-friends = { GROUPED($count) } { $count ->
        [one] proche
       *[other] proches
    }

## A person's own entry

entry-title = Vos e-mails et vos données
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
updates-sample = Ce lien provient d’un e-mail de test, il n’y a donc rien à arrêter. Dans un vrai e-mail, il permet d’arrêter les actualités.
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
erase-backups = Vos données disparaissent de nos sauvegardes automatiques sous { $period }.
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
invite-given-away-title = Votre invitation a été utilisée
invite-given-away-text = Quelqu’un a utilisé votre invitation pour s’inscrire à { $product } avec une autre adresse e-mail. Si c’était vous, connectez-vous là-bas avec cette adresse. Une invitation ne sert qu’une fois.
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
mail-confirm-again-subject = Voulez-vous toujours votre place sur la liste d’attente pour { $product } ?
mail-confirm-again-text = Cette adresse a été inscrite pour { $product }, et n’est pas encore confirmée. Un clic suffit.
mail-last-call-subject = Les accès à { $product } s’ouvrent : confirmez votre adresse
mail-last-call-text = Nous avons commencé à donner accès à { $product }. Cette adresse a été inscrite et n’a pas été confirmée. Seules les personnes qui ont confirmé peuvent recevoir un accès.
mail-last-call-button = Confirmer mon adresse
mail-import-text = Vous aviez demandé à rejoindre { $product }, dont la liste d’attente se trouve désormais ici. Confirmez pour y garder une place.
mail-confirm-note = Le lien est valable { $life }. Si vous n’avez rien demandé, ignorez cet e-mail : votre adresse ne sera pas ajoutée.
mail-digits-preview = { $code } est votre code de vérification.
mail-digits-text = Si la page où vous avez saisi votre adresse demande un code à six chiffres, entrez celui-ci :
mail-digits-note = Il sert une seule fois, pendant un jour au plus. Ne le donnez à personne, même si on vous le demande : il permet d’ouvrir votre page.
mail-welcome-subject = Vous avez le numéro { GROUPED($position) } sur la liste d’attente pour { $product }
mail-welcome-text = Votre place est confirmée. Nous vous écrirons quand ce sera votre tour.
mail-rank = En ce moment, vous avez le numéro { GROUPED($rank) } dans la file.
mail-keep-private = Le bouton ouvre votre propre page : gardez ce lien pour vous.
mail-reminder-subject = Voici à nouveau votre lien pour { $product }
mail-reminder-text = Vous êtes déjà sur la liste d’attente, vous n’avez rien d’autre à faire.
mail-reminder-expired = Votre invitation n’est plus valable. Votre page explique pourquoi, et ce que vous pouvez faire.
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
coupon-code = Votre code pour en profiter :
coupon-owed = Ses codes sont épuisés pour le moment. Nous vous enverrons le vôtre dès qu’il y en aura de nouveaux.
coupons-title = Vos codes de récompense
coupon-claim = M’envoyer mon code
coupon-not-now = Il n’y a pas de code pour vous pour le moment. Veuillez le redemander plus tard.
coupon-again = Me renvoyer le code
done-coupon-again = Votre code arrive par e-mail.
reward-held = En cours de vérification
mail-prize-subject = Vous avez gagné un prix de { $product }
mail-prize-text = Le concours est terminé, et ce prix est à vous :
mail-prize-next = Le règlement indique comment les prix sont remis. Votre page y mène, ainsi qu’aux résultats.
mail-declined-subject = Votre prix de { $product } a été réattribué
mail-declined-text = L’équipe a noté que vous avez refusé ce prix, qui revient donc à la personne suivante. Si c’est une erreur, dites-le-lui.
step-nudge-subject = Accédez plus tôt à { $product }
step-nudge-subject-applying = Connaissez-vous quelqu’un qui aimerait { $product } ?
step-nudge-text = Vous êtes numéro { $rank } dans la file. Chaque ami qui s’inscrit par votre lien vous fait avancer : { $share }
step-nudge-text-applying = Vos amis peuvent s’inscrire par votre lien : { $share }
step-friend-subject = Un ami s’est inscrit, et vous avancez
step-friend-subject-applying = Un ami s’est inscrit par votre lien
step-friend-text = Vous êtes maintenant numéro { $rank } pour { $product }. Amis inscrits : { $referrals }. Voici votre lien pour les suivants : { $share }
step-friend-text-applying = Merci de faire connaître { $product }. Amis inscrits : { $referrals }. Voici votre lien pour les suivants : { $share }
step-check-in-subject = Vous êtes toujours sur la liste de { $product }
step-check-in-text = Merci de votre patience. Vous êtes numéro { $rank } dans la file, et nous vous écrirons quand ce sera votre tour. [Ouvrir votre page]({ $status } "button")
step-check-in-text-applying = Merci de votre patience. Nous vous écrirons s’il y a une place pour vous. [Ouvrir votre page]({ $status } "button")
contest-upcoming = Ce concours commence dans { $wait }, le { $time }.
contest-running = Invitez des amis pour gagner. Le concours se termine dans { $wait }, le { $time }.
contest-ending = Le concours se termine dans { $wait }, le { $time }.
contest-frozen = Le concours est clos. L’équipe vérifie les participations.
contest-published = La liste des participants est définitive. Le tirage a lieu le { $time } ou peu après.
contest-decided = Les gagnants sont désignés.
contest-cancelled = Ce concours a été annulé le { $time }. Motif donné : { $reason }
contest-top-prize = Place { $place }
contest-draw-prize = Par tirage au sort
contest-more = Tous les prix et le règlement
contest-results = Résultats et règlement
contest-not-entered = Vous participez dès qu’un ami s’inscrit par votre lien et confirme.
contest-own-friends = Vos amis qui y comptent : { GROUPED($count) }.
contest-own-place = Vous êtes à la place { $place }.
contest-own-code = Votre code sur la liste publique :
contest-own-out = Vous ne participez plus à ce concours.
contest-own-disqualified = L’équipe vous a exclu de ce concours.
contest-own-prize = Vous avez gagné : { $prize }
contest-own-declined = Votre prix est noté comme refusé.
contest-own-no-prize = Vous n’avez pas gagné cette fois.
contest-prizes = Prix
contest-no-winner = Non attribué
contest-rules = Règlement
contest-how = Comptent les amis qui confirment du { $start } au { $end }. Les premiers prix vont à ceux qui en amènent le plus et, à égalité, à la personne arrivée la première. Au tirage, chaque ami vaut une chance. Personne ne gagne deux fois.
contest-check = Vérifiez par vous-même
contest-counts = La liste a été publiée le { $time }. Participants : { GROUPED($count) }. Exclus : { GROUPED($disqualified) }.
contest-hash = SHA-256 de la liste :
contest-round = Le tirage tire son hasard du tour { $round } de drand, une source publique. Personne ne pouvait le connaître quand la liste a été fixée.
contest-declined = Ont refusé un prix :
contest-limits = Cela montre que les gagnants découlent de la liste, mais pas que chaque participant est une vraie personne.
contest-list-file = Télécharger la liste
contest-results-file = Télécharger les résultats
contest-verify = Cette commande vérifie ce fichier :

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
code-unknown = Nous ne connaissons pas ce code. Vérifiez son orthographe.
code-unknown-digits = Nous ne connaissons pas ce code. S’il s’agit du code à six chiffres de notre e-mail, appuyez sur le bouton de cet e-mail, ou entrez le code sur la page où vous avez saisi votre adresse.
code-used = Ce code est épuisé.
code-ended = Ce code n’est plus valable.
code-guessing = Trop de codes erronés ont été essayés d’ici. Vous pourrez réessayer dans { $wait }.
code-not-used = Le code n’a pas été utilisé, et rien n’a changé.
error-captcha-missing = Encore une étape : une courte vérification (captcha) écarte le spam. Merci de renvoyer le formulaire depuis cette page.
error-captcha-wrong = La vérification antispam (captcha) a échoué, a expiré ou a déjà servi. Merci de réessayer.
error-captcha-unverifiable = Nous n’avons pas pu joindre le service de vérification antispam (captcha). Merci de réessayer dans un instant.
error-invalid-token = Le lien est incomplet, a expiré ou a été remplacé par un lien plus récent.
error-invalid-code = Ce code ne fonctionne pas. Utilisez les six chiffres de notre dernier e-mail, ou ouvrez son lien.
error-not-found = Il n’y a rien à cette adresse.
error-too-large = C’est plus de données qu’on ne peut en envoyer ici : la limite est de { $limit }. Envoyez-en moins.
error-too-many-requests = Trop de requêtes. Merci de réessayer dans { $wait }.
error-allowance-used = Cela fait { $used } sur un maximum de { $limit } en { $period }. Merci de réessayer dans { $wait }.
error-overloaded = Il y a beaucoup de monde, et nous n’avons pas pu terminer. Merci de réessayer dans quelques secondes.
error-fault = Un problème est survenu de notre côté. Merci de réessayer plus tard.
error-offline = La liste d’attente est injoignable. Vérifiez votre connexion, puis réessayez.

## Codes, guest passes and rejection

code-ask = Vous avez un code ?
code-label = Votre code ou pass invité
code-title = Vous êtes invité à rejoindre { $product }
code-lead = Indiquez votre adresse et confirmez-la pour entrer sans attendre.
code-pill = Code { $code } : sans attente
code-pass-pill = Votre pass invité : sans attente
code-button = Faites-moi entrer
code-offer-line = Vous pouvez tout de même rejoindre la liste d’attente ci-dessous.
code-too-late = Votre code ne pouvait plus vous faire entrer lorsque vous avez confirmé.
done-code = Votre code vous a fait entrer.
ticket-code-title = Vous y êtes presque
ticket-code-text = Votre code est utilisé quand vous confirmez. S’il est encore valable, vous entrez aussitôt.
confirm-text-code = Vous n’avez pas terminé. Appuyez sur le bouton pour utiliser votre code pour { $product }.
mail-code-subject = Confirmez votre adresse pour accéder à { $product }
mail-code-text = Un clic suffit pour utiliser votre code. S’il est encore valable, vous entrez sans attendre.
mail-admission-text = Votre code vous a fait entrer dans { $product }, sans attente.
mail-admission-page = Ce lien ouvre votre propre page. Gardez-le pour vous :
passes-title = Vos pass invités
passes-left = Pass restants : { $count }.
passes-used = { $count ->
    [one] 1 personne est entrée grâce à vous.
   *[other] { $count } personnes sont entrées grâce à vous.
}
passes-by-mail = Vos pass n’arrivent que par e-mail, car cette page circule souvent.
passes-again = M’envoyer mes pass
passes-none = Il ne vous reste aucun pass, donc rien n’a été envoyé.
done-passes-again = Nous vous envoyons vos pass.
mail-passes-subject = Vos pass invités pour { $product }
mail-passes-text = { $count ->
    [one] Vous pouvez faire entrer 1 personne dans { $product }, sans attente. Envoyez-lui ce lien :
   *[other] Vous pouvez faire entrer { $count } personnes dans { $product }, sans attente. Envoyez à chacune l’un de ces liens :
}
mail-passes-note = Un pass fait entrer une personne : la première qui confirme son adresse avec.
own-page-title = Votre page
applied-title = Nous avons bien reçu votre candidature
applied-text = Vous n’avez rien d’autre à faire. Si nous pouvons vous faire entrer dans { $product }, nous vous écrirons.
ticket-applied = Elle compte dès que vous avez confirmé votre adresse.
rejected-title = À propos de votre demande pour { $product }
rejected-text = Merci de votre intérêt. Nous sommes désolés de ne pas pouvoir vous faire entrer pour le moment.
rejected-page = Nous ne pouvons pas vous faire entrer pour le moment. Vous pouvez télécharger ou effacer vos données ci-dessous.
updates-none = Nous ne vous envoyons pas de nouvelles.
mail-reminder-page = Nous avons déjà votre adresse. Ce bouton ouvre votre page.

## Where a product hides ranks, each of these takes the place of the message without its ending

join-title-applying = Demandez l’accès à { $product }
join-lead-applying = Laissez votre adresse pour postuler. Nous vous écrirons si nous pouvons vous faire entrer.
join-button-applying = Postuler
how-join-applying = Postulez
how-join-text-applying = Laissez votre adresse. Le code ou le lien de notre e-mail la confirme.
how-invite-text-applying = Nous vous écrivons si nous pouvons vous faire entrer.
question-when-text-applying = Nous choisissons parmi les candidatures. Vous recevez un e-mail si nous pouvons vous faire entrer.
question-address-text-applying = Sur votre page, vous pouvez arrêter nos nouvelles, retirer votre candidature, et télécharger ou effacer vos données.
consent-applying = J’accepte de recevoir des e-mails sur ma candidature et sur le lancement de { $product }. Je peux les arrêter à tout moment.
error-closed-applying = Nous n’acceptons plus de candidatures. Si vous avez déjà postulé, nous avons toujours la vôtre.
code-offer-line-applying = Vous pouvez tout de même postuler ci-dessous.
inbox-text-find-applying = Si cette adresse a postulé, notre dernier e-mail contient un code et un lien vers votre page. Tant qu’il n’a pas servi, nous en envoyons au plus un par heure.
ticket-title-applying = Votre candidature
ticket-confirmed-before-applying = Déjà confirmé ? Alors il n’y a rien d’autre à faire.
confirm-text-applying = Vous n’avez pas terminé. Appuyez sur le bouton pour confirmer votre candidature à { $product }.
confirm-button-applying = Confirmer ma candidature
find-title-applying = Retrouver ma candidature
status-title-applying = Votre candidature
share-text-applying = Partagez votre lien avec qui cela pourrait intéresser :
updates-on-applying = Vous recevez des nouvelles de { $product }. Si vous les arrêtez, votre candidature reste valable.
updates-stopped-applying = Vous ne recevez plus de nouvelles. Votre candidature reste valable.
updates-pending-applying = Vous n’avez pas confirmé votre adresse, donc votre candidature ne compte pas encore. Vous pouvez tout de même arrêter nos e-mails.
updates-left-applying = Votre candidature est retirée, donc vous ne recevez pas de nouvelles.
leave-title-applying = Retirer ma candidature
leave-text-applying = Nous vous enverrons un lien pour postuler à nouveau.
leave-text-blocked-applying = Nous ne pouvons pas vous envoyer de lien pour postuler à nouveau.
leave-not-in-line-applying = Il n’y a pas de candidature en cours à retirer.
left-title-applying = Vous avez retiré votre candidature
removed-title-applying = Votre candidature n’est plus en cours
come-back-applying = Postuler à nouveau
come-back-text-applying = Vous pouvez postuler à nouveau à tout moment.
came-back-text-applying = Vous avez retiré votre candidature, puis postulé à nouveau.
credit-referrer-away-applying = Non compté : votre candidature n’était alors pas en cours
erase-text-applying = Cela supprime votre adresse, vos réponses et votre candidature. Nous ne gardons que des empreintes codées contre les abus.
invite-title-applying = Vous êtes invité
invite-expired-text-applying = Votre invitation n’a pas été utilisée à temps. Vous pouvez postuler à nouveau.
invite-gone-text-applying = Nous vous réécrirons si nous pouvons vous faire entrer.
see-your-place-applying = Ouvrir ma page
mail-confirm-subject-applying = Confirmez votre candidature à { $product }
mail-confirm-text-applying = Un clic, et votre candidature compte.
mail-confirm-again-subject-applying = Voulez-vous toujours postuler à { $product } ?
mail-import-text-applying = Vous avez déjà postulé à { $product }, dont les candidatures ont déménagé ici. Confirmez pour garder la vôtre.
mail-welcome-subject-applying = Nous avons bien reçu votre candidature à { $product }
mail-welcome-text-applying = Votre adresse est confirmée. Nous vous écrirons si nous pouvons vous faire entrer.
mail-reminder-text-applying = Nous avons bien votre candidature, il n’y a donc rien d’autre à faire.
mail-reminder-left-applying = Votre candidature n’est plus en cours, et vous pouvez postuler à nouveau à tout moment.
mail-left-subject-applying = Vous avez retiré votre candidature à { $product }
mail-left-text-applying = Si vous changez d’avis, vous pouvez postuler à nouveau.
