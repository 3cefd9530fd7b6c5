# What visitors read. To add a language, copy this file to its tag, such as it.ftl, and translate it.
# GROUPED() writes a number with the thousands separator.

language-name = English
languages = Languages
thousands-separator = ,
privacy = Privacy
optional = (optional)
choose = Choose…
to-start = Go to the start

seconds = { $count } { $count ->
        [one] second
       *[other] seconds
    }
minutes = { $count } { $count ->
        [one] minute
       *[other] minutes
    }
hours = { $count } { $count ->
        [one] hour
       *[other] hours
    }
days = { $count } { $count ->
        [one] day
       *[other] days
    }

## Joining

products-title = Waitlists
products-none = There is nothing to join yet.
join-title = Join the waitlist for { $product }
join-lead = Be among the first to get in. Leave your address, and we will save you a place.
join-invited = A friend invited you
join-button = Join the waitlist
join-count = { $count ->
        [one] 1 person is waiting.
       *[other] { GROUPED($count) } people are waiting.
    }
closed-title = The waitlist for { $product } is closed
email-label = Email address
email-placeholder = you@example.com
did-you-mean = Did you mean { $domain }?
consent = I agree to get emails about my place in line and the launch of { $product }. I can stop them at any time.
captcha-needs-scripts = This form needs JavaScript for a short check that keeps spam out. Please turn it on and reload the page.
captcha-needs-https = This form’s spam check only runs over https. Please open the page with https://, or tell the site’s owner.

inbox-title = Check your inbox
inbox-text = We are sending you a link. Open it to get your place in line.
inbox-text-find = If that address is on the list, we are sending it a link to your place.
inbox-typo = If so, please enter your address again.
inbox-printed = This server has no mail service yet, so the email is printed in the terminal where it runs.
inbox-paused = Our email is held up at the moment. Your request is saved, and the link will follow as soon as we can send it.
inbox-delay = Many people are joining right now, so the email will take about { $wait }.
inbox-help = Nothing there? Look in your spam folder. We send at most one email an hour.
inbox-again = Use another address

confirm-title = One step left
confirm-text = You are not finished yet. Press the button to get your place on the waitlist for { $product }.
confirm-text-launched = You are not finished yet. The wait is over, so press the button, and we will let you in to { $product }.
confirm-button = Confirm my place

expired-title = This link no longer works
expired-text = It has expired, or been replaced. Enter the address that you joined with. If it is still on the list, we will send you a new link.
expired-which = Waitlist
expired-button = Send me a new link

find-title = Find my place
find-text = Enter the address that you joined with, and we will email you your link.
find-button = Email me my link

## The status page

status-title = Your place in line
status-rank = #{ GROUPED($rank) }
status-waiting = { $count ->
        [one] 1 person is waiting
       *[other] of { GROUPED($count) } people waiting
    }
story-joined = You joined as number { GROUPED($position) }.
story-forward = Since then you have moved up { GROUPED($places) } { $places ->
    [one] place
   *[other] places
}.
story-back = Since then you have moved back { GROUPED($places) } { $places ->
    [one] place
   *[other] places
}, as the order of the line changed.
story-came-back = You later came back, at the end of the line.
story-friends = { $count ->
    [one] 1 friend counts
   *[other] { GROUPED($count) } friends count
} for you, which is worth up to { GROUPED($places) } { $places ->
    [one] place
   *[other] places
}.
story-friends-no-gain = { $count ->
        [one] 1 friend has
       *[other] { GROUPED($count) } friends have
    } joined through your link.
story-one-more = Right now, one more friend would take you to number { GROUPED($rank) }.
story-first = Nobody is ahead of you.
story-reranking = The line is being reordered, so these numbers may change in a moment.

share-title = Invite your friends
share-text = { $boost ->
        [0] Share your link with anyone who would like it:
        [one] Each friend who joins through your link and confirms can move you up a place:
       *[other] Each friend who joins through your link and confirms can move you up { GROUPED($boost) } places:
    }
share-label = Your share link
share-copy = Copy
share-copied = Copied
share-sheet = Share…
share-by-email = Email
share-qr = QR code of your link
share-message = Join me on the waitlist for { $product }

rewards-title = Rewards
reward-reached = Reached
reward-progress = { GROUPED($count) } of { GROUPED($needed) } { $needed ->
        [one] friend
       *[other] friends
    }

friends-title = Your friends
friends-note = A friend appears here once they have confirmed their email address.
friends-older = Earlier friends
friend-erased = A friend whose data is erased
credit-counted = Counted
credit-withdrawn = Not counted: withdrawn after a review
credit-own-mailbox = Not counted: this is your own mailbox
credit-mailbox-counted = Not counted: this mailbox has already counted once
credit-rejoined = Not counted: they had been on the list before
credit-referrer-away = Not counted: you had left the line at the time
credit-referrals-off = Not counted: referrals were switched off at the time

leaderboard-title = Leaderboard
leaderboard-empty = Nobody has brought a friend yet.
leaderboard-friends = { GROUPED($count) } { $count ->
        [one] friend
       *[other] friends
    }

## A person's own entry

entry-title = Your entry
message-title = Write to us
message-label = Your message. We will reply by email.
message-button = Send message
message-empty = Please write a message first.
message-nobody = Messages cannot be delivered at the moment, so yours was not sent.
done-message = Your message is on its way.
mail-blocked-write = Write to us below, and we can put that right.
mail-blocked = We cannot send email to your address, because an earlier one bounced or was reported as spam.
done-before = That had been sent before, so nothing more was done.

updates-title = Email updates
updates-on = You get updates about { $product }. If you stop them, you keep your place in line.
updates-stopped = You no longer get updates. Your place in line has not changed.
updates-stopped-no-place = You no longer get updates.
updates-on-no-place = You get updates about { $product }.
updates-pending = You have not confirmed your address, so you are not in line. You can stop our emails all the same.
updates-left = You are no longer in line, so you get no updates.
updates-resumed = You will get updates again.
stop-updates = Stop updates
resume-updates = Resume updates

replace-title = Replace my links
replace-text = If someone else has the link to this page, replace it. All the links that we have sent you stop working, and we email you a new one. Your share link stays the same.
replaced-text = Your old links no longer work. We are sending you a new one.

leave-title = Leave the line
leave-text = You give up your place. We will email you a link for coming back, at the end of the line.
leave-not-in-line = You are no longer in line, so there is nothing to leave.
leave-text-blocked = You give up your place. We cannot email you a link for coming back.
left-title = You have left the line
removed-title = You are no longer in line
left-text = We are sending you a link, in case you change your mind.
come-back = Get back in line
come-back-text = You can come back at any time, at the end of the line.
come-in = Let me in
come-back-launched = The wait is over, and everyone is being let in. That can include you.
came-back-text = You left the line, and have since come back.
done-come-back = Welcome back.

data-title = Download or erase my data
data-agreed = On { $date } you agreed to this:
data-by-mail = To be sure that it is you, we first email you a link.
data-blocked = This needs a link by email, which we cannot send to your address. Please ask us directly.
data-link-button = Email me the link
done-data-link = We are sending you a link. It works for { $life }.
download-title = Download my data
download-text = Everything that we hold about you, in one JSON file.
erase-title = Erase my data
erase-text = This removes your address, your answers and your place in line. We keep only coded fingerprints that prevent abuse.
erase-sure = I understand that this cannot be undone
erased-title = Your data is erased
erased-text = You are no longer on the waitlist, and we will not write to you again.

## Invites

invite-title = It is your turn
invite-text = The wait is over: you are invited to { $product }.
invite-button = Accept my invite
invite-code = Your invite code, which works once:
invite-life = The invite works for { $life }.
invite-expired-title = Your invite has expired
invite-expired-text = Your invite was not used in time. You can get back in line, at the end, and we will invite you again when it is your turn.
invite-gone-title = This invite is no longer open
invite-gone-text = If you are still in line, we will write to you again when it is your turn.
invite-again = Email me my invite
done-invite-again = We are sending you your invite.
invite-none = You have no open invite, so nothing was sent.
invite-again-later = We have emailed you recently, so nothing was sent. You can ask again in { $wait }.
status-invite-undelivered = The last email with your invite could not be delivered.
status-invite-by-mail = The link that gets you in comes only by email, since people pass this page around.
status-launched = The wait is over: everyone is being let in to { $product }. Reload this page in a moment.
status-estimate = We let in { GROUPED($size) } a day. At that pace your turn comes in about { $wait }. Referrals, yours and other people’s, can change that.
admitted-title = You are in
admitted-text = You have been let in to { $product }, and are no longer waiting.
admitted-button = Go to { $product }
mail-invite-subject = You are invited to { $product }
mail-invite-reminder-subject = Your invite to { $product } runs out soon
mail-invite-reminder-text = Your invite is still waiting for you. This is the only reminder that we will send.
error-invite-redeemed = This invite has already been used.
error-invite-expired = This invite has expired.

## Mail

see-your-place = See my place
plain-number = { GROUPED($number) }
mail-confirm-subject = Confirm your place on the waitlist for { $product }
mail-confirm-text = One click, and your place in line is saved.
mail-import-text = You signed up for { $product } earlier, and its waitlist has moved here. Confirm to keep a place in line.
mail-confirm-note = The link works for { $life }. If you did not ask to join, ignore this email, and you will not be added.
mail-welcome-subject = You are number { GROUPED($position) } on the waitlist for { $product }
mail-welcome-text = Your place is confirmed. We will write to you when it is your turn.
mail-rank = Right now you are number { GROUPED($rank) } in line.
mail-keep-private = Keep this email: its button opens your own page, so please do not forward it.
mail-reminder-subject = Here is your link for { $product } again
mail-reminder-text = You are already on the waitlist, so there is nothing more to do.
mail-reminder-left = You are no longer in line, and can come back at any time.
mail-not-you = If you did not ask for this email, you can ignore it. Nothing has changed.
mail-new-links-subject = Your new link for { $product }
mail-new-links-text = Your old links no longer work. Use this one from now on.
mail-left-subject = You have left the waitlist for { $product }
mail-left-text = If you change your mind, you can come back at the end of the line.
mail-data-subject = Your data at { $product }
mail-data-text = Use this link to download or erase your data. It works for { $life }.
mail-reward-subject = You have earned a reward from { $product }
mail-reward-text = { $count ->
        [one] 1 friend has
       *[other] { GROUPED($count) } friends have
    } joined through your link, and you have reached this reward:

## Refusals

address-empty = Enter your email address.
address-no-at-sign = An email address needs an @, like you@example.com.
address-too-long = That address is too long: at most 64 characters before the @, and 254 in all.
address-local-part = Check the part before the @. It cannot have spaces, accents, quotes, brackets, or dots in a row or at an end.
address-domain = Check the part after the @. It should be a domain, like example.com.
address-blocked = Addresses at { $domain } cannot join. Please use another address.
answers-not-object = The answers must be a JSON object, with a member for each question.
answers-too-long = Together, the answers are too long. Please shorten them by at least { $percent }%.
answer-required = Please answer this question.
answer-must-tick = Please tick this box to continue.
answer-unknown-choice = Please pick from the choices given.
answer-not-text = This answer must be text.
answer-not-boolean = This answer must be true or false.
text-one-line = Please keep this to one line.
text-control-characters = This text has invisible control characters. Please type it again.
text-too-long = This has { GROUPED($length) } characters, and the limit is { GROUPED($limit) }.

problem-not-found = Page not found
problem-wait = Please wait a moment
problem-other = That did not work
problem-reference = Reference: { $id }
error-unknown-product = There is no waitlist with that name. It may be misspelt, or have been deleted.
error-closed = This waitlist takes no more joins. If you joined earlier, your place is safe.
error-captcha-missing = One more step: a short check (captcha) keeps spam out. Please send the form again from here.
error-captcha-wrong = The spam check (captcha) failed, expired or was used before. Please try again.
error-captcha-unverifiable = We could not reach the service behind the spam check (captcha). Please try again in a moment.
error-invalid-token = The link is incomplete, has expired, or has been replaced by a newer one.
error-not-found = There is nothing at this address.
error-too-large = That is more data than can be sent here: the limit is { $limit }. Please send less.
error-too-many-requests = Too many requests. Please try again in { $wait }.
error-allowance-used = That makes { $used } of { $limit } allowed in { $period }. Please try again in { $wait }.
error-overloaded = We are very busy, and could not finish that. Please try again in a few seconds.
error-fault = Something went wrong on our side. Please try again later.
