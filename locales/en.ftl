# What visitors read. To add a language, copy this file to its tag, such as it.ftl, and translate it.
# GROUPED() writes a number with the thousands separator.

language-name = English
languages = Languages
thousands-separator = ,
privacy = Privacy
optional = (optional)
choose = Choose…
to-start = Go to the start
close = Close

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
second-step-title = Almost there
how-title = How it works
how-join = Take a number
how-join-text = Leave your address and see your number at once. The code or the link in our email confirms it.
how-share = Bring your friends
how-share-text = You get a link to share. Each friend who joins through it and confirms can move you up the line.
how-invite = Get your invite
how-invite-text = We write to you when it is your turn. Until then, you can check your place at any time.
features-title = What you get
questions-title = Good to know
question-when = When do I get in?
question-when-text = People are invited from the front of the line. You get an email when it is your turn.
question-sooner = Can I get in sooner?
question-address = What if I change my mind?
question-address-text = On your own page you can stop our updates, leave the line, and download or erase your data.
rewards-offer = Bring friends, earn rewards
countdown-title = Not long now
countdown-days = days
countdown-hours = hours
countdown-minutes = min
countdown-seconds = sec
waiting-people = { $count ->
        [one] person is waiting
       *[other] people are waiting
    }
preview-my-place = My place in line
join-count = { $count ->
        [one] 1 person is waiting.
       *[other] { GROUPED($count) } people are waiting.
    }
closed-title = The waitlist for { $product } is closed
email-label = Email address
email-placeholder = you@example.com
did-you-mean = Did you mean { $domain }?
keep-as-typed = No, keep what I typed
consent = I agree to get emails about my place in line and the launch of { $product }. I can stop them at any time.
captcha-needs-scripts = This form needs JavaScript for a short check that keeps spam out. Please turn it on and reload the page.
captcha-needs-https = This form’s spam check only runs over https. Please open the page with https://, or tell the site’s owner.

inbox-title = Check your inbox
inbox-text-find = If that address is on the list, our newest email to it has a code and a link to your place. While that is unused, we send at most one an hour.
inbox-typo = If so, please correct it below.
inbox-printed = This server has no mail service yet, so the email is printed in the terminal where it runs.
inbox-paused = Our email is held up at the moment. Your request is saved, and the link will follow as soon as we can send it.
inbox-delay = There is a queue for our email, so yours will take about { $wait }.
inbox-help = Nothing there? Look in your spam folder.
inbox-again = Use another address
inbox-open = Open { $webmail }
inbox-sender = The email comes from { $sender }.
inbox-soon = At the moment, ours leave within a minute.
not-you = Not you?
open-my-page = Open my page
remembered-for = For { $address }
page-closed-title = This page is closed in this browser
page-closed-text = Someone pressed “Not you?” here, so this browser keeps the page closed for a day. If it is yours, “{ $find }” opens it again.
form-from-before = This form was opened before someone pressed “Not you?”. Please check it, and send it again.

## The ticket

ticket-title = Your ticket
ticket-you-are = You are number
ticket-held = We hold your place until { $life } after our email leaves.
ticket-estimate = This is an estimate. Your place is set when you confirm.
ticket-launched = The wait is over. Confirm your address, and we will let you in to { $product }.
ticket-type-code = Type the code in our email, or open its link. It goes to
ticket-type-code-elsewhere = Type the code in our email, or open its link.
ticket-correct = Wrong address? Correct it
ticket-correct-own = Correct only a ticket of your own: all of it goes to the new address, with its answers and friends.
ticket-joined-again = Joining again within an hour of our last email sends no new one.
ticket-code-label = Six-digit code
ticket-code-button = Confirm
ticket-send-there = Send it there
ticket-send-again = Send it again
ticket-sent-again = We have your request. If an unused email went to this address within the last hour, no new one is sent, and its code still works. One inbox gets five a day at most.
ticket-corrected = Your address is corrected.
ticket-corrected-elsewhere = The address has been corrected since this page was opened, so nothing was sent.
ticket-confirmed-title = Confirmed
ticket-confirmed-as = { $address } is confirmed. There is nothing more to do here.
ticket-confirmed-text = Your address is confirmed. There is nothing more to do here.
ticket-confirmed-before = Confirmed before? Then this ticket changes nothing, and the code or the link shows where you stand.
ticket-friends = Joined through your link
ticket-friends-count = A friend counts once both of you have confirmed, in either order.

## Signing in

sign-in-or = or
sign-in-or-confirm = or confirm now, with no email
sign-in-with = Continue with { $provider }
sign-in-answer-first = Please answer these first, and then continue with { $provider }.
sign-in-cancelled = The sign-in was cancelled. You can try again, or go on by email.
sign-in-failed = Signing in with { $provider } did not work. You can try again, or go on by email.
sign-in-unvouched = { $provider } cannot vouch that { $address } is yours, so please go on by email.
sign-in-no-address = { $provider } gave us no address that we can use, so please go on by email.
sign-in-expired = That sign-in is over, or was started in another browser. Please start again.
sign-in-withdrawn = That way of signing in is no longer offered. Please go on by email.
sign-in-other-title = Use this address?
sign-in-other-typed = You typed { $typed }, but { $provider } signed you in as:
sign-in-other-ticket = This ticket is for { $typed }, but { $provider } signed you in as:
sign-in-other-unknown = another address
sign-in-other-use = Use this address
sign-in-other-move = Move my ticket to this address
sign-in-other-not-mine = That ticket is not mine
sign-in-other-back = Go back
sign-in-unknown = { $address } is not on this waitlist.

## Confirming

confirm-title = One step left
confirm-text = You are not finished yet. Press the button to get your place on the waitlist for { $product }.
confirm-text-launched = You are not finished yet. The wait is over, so press the button, and we will let you in to { $product }.
confirm-button = Confirm my place
confirm-answers = We will keep these answers
confirm-without-answers = Not mine: confirm without them

expired-title = This link no longer works
expired-text = It has expired, or been replaced. Enter the address that you joined with. If it is still on the list, we will send you a new link.
expired-which = Waitlist
expired-unlisted = If yours is not here, use “Find my place” on the page where you joined.
expired-button = Send me a new link

find-title = Find my place
find-text = Enter the address that you joined with, and we will email you a code and your link.
find-button = Email me my link

## The status page

status-title = Your place in line
status-rank = #{ GROUPED($rank) }
status-waiting = { $count ->
        [one] 1 person is waiting
       *[other] of { GROUPED($count) } people waiting
    }
story-joined = You joined as number { GROUPED($position) }.
story-by-joining = Places go by when people joined, if they confirm in time.
story-passed = Someone who joined before you has confirmed since you did, and so has gone ahead of you.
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
story-title = How you got here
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
share-not-copied = Your browser did not let us copy the link. It is selected, so you can copy it yourself.
share-sheet = Share…
share-by-email = Email
share-qr = QR code of your link
share-message = Join me on the waitlist for { $product }

rewards-title = Rewards
reward-reached = Reached
reward-next = { $count ->
        [one] 1 more friend earns you:
       *[other] { GROUPED($count) } more friends earn you:
    }
reward-first = { $count ->
        [one] 1 friend earns you:
       *[other] { GROUPED($count) } friends earn you:
    }
reward-progress = { GROUPED($count) } of { GROUPED($needed) } { $needed ->
        [one] friend
       *[other] friends
    }

friends-title = Your friends
friends-note = A friend appears here once they have confirmed their email address.
friends-older = Earlier friends
friend-erased = A friend whose data is erased
credit-counted = Counted
credit-in-review = Not counted yet: waiting for a review
credit-withdrawn = Not counted: withdrawn after a review
credit-own-mailbox = Not counted: this is your own mailbox
credit-mailbox-counted = Not counted: this mailbox has already counted once
credit-rejoined = Not counted: they had been on the list before
credit-referrer-away = Not counted: you had left the line at the time
credit-referrals-off = Not counted: referrals were switched off at the time

leaderboard-title = Leaderboard
leaderboard-empty = Nobody has brought a friend yet.
leaderboard-you = You
leaderboard-friends = { GROUPED($count) } { $count ->
        [one] friend
       *[other] friends
    }

## A person's own entry

entry-title = Your email and your data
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
updates-sample = This link is from a test email, so there is nothing to stop. In a real email, it lets the reader stop updates.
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
erase-backups = Your data is gone from our automatic backups within { $period }.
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
invite-given-away-title = Your invite has been used
invite-given-away-text = Someone used your invite to sign up to { $product } with another email address. If that was you, sign in there with that address. An invite works only once.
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
mail-confirm-again-subject = Still want your place on the waitlist for { $product }?
mail-confirm-again-text = This address was entered for { $product }, and has not been confirmed yet. One click is all that it takes.
mail-last-call-subject = People are being let in to { $product }: confirm your address
mail-last-call-text = We have started to let people in to { $product }. This address was entered for it and has not been confirmed. Only those who have confirmed can be let in.
mail-last-call-button = Confirm my address
mail-import-text = You signed up for { $product } earlier, and its waitlist has moved here. Confirm to keep a place in line.
mail-confirm-note = The link works for { $life }. If you did not ask to join, ignore this email, and you will not be added.
mail-digits-preview = { $code } is your verification code.
mail-digits-text = If the page where you typed your address asks for a six-digit code, enter this one:
mail-digits-note = It works once, for a day at most. Do not pass it on, whoever asks: anyone who has it can open your page.
mail-welcome-subject = You are number { GROUPED($position) } on the waitlist for { $product }
mail-welcome-text = Your place is confirmed. We will write to you when it is your turn.
mail-rank = Right now you are number { GROUPED($rank) } in line.
mail-keep-private = The button opens your own page, so keep that link to yourself.
mail-reminder-subject = Here is your link for { $product } again
mail-reminder-text = You are already on the waitlist, so there is nothing more to do.
mail-reminder-expired = Your invite is no longer open. Your page says why, and what you can do.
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
coupon-code = Your code for it:
coupon-owed = Its codes have run out for now. We will mail you yours as soon as there are new ones.
coupons-title = Your reward codes
coupon-claim = Mail me my code
coupon-not-now = There is no code for you at the moment. Please ask again later.
coupon-again = Mail me the code again
done-coupon-again = Your code is on its way by email.
reward-held = Being reviewed
mail-prize-subject = You have won a prize from { $product }
mail-prize-text = The contest is decided, and this prize is yours:
mail-prize-next = The contest’s rules say how prizes are handed over. Your page links to them and to the results.
mail-declined-subject = Your prize from { $product } has been passed on
mail-declined-text = The team has recorded that you declined this prize, so it goes to the next in order. If that is wrong, please tell them.
step-nudge-subject = Get into { $product } sooner
step-nudge-subject-applying = Know someone who would like { $product }?
step-nudge-text = You are number { $rank } in line. Each friend who joins through your link moves you up: { $share }
step-nudge-text-applying = Friends can join through your own link: { $share }
step-friend-subject = A friend joined, and you moved up
step-friend-subject-applying = A friend joined through your link
step-friend-text = You are now number { $rank } in line for { $product }. Friends so far: { $referrals }. Here is your link for the next one: { $share }
step-friend-text-applying = Thank you for telling people about { $product }. Friends so far: { $referrals }. Here is your link for the next one: { $share }
step-check-in-subject = You are still on the list for { $product }
step-check-in-text = Thank you for waiting. You are number { $rank } in line, and we will mail you when it is your turn. [Open your page]({ $status } "button")
step-check-in-text-applying = Thank you for waiting. We will mail you if there is a place for you. [Open your page]({ $status } "button")
contest-upcoming = This contest starts in { $wait }, at { $time }.
contest-running = Bring friends to win. The contest ends in { $wait }, at { $time }.
contest-ending = The contest ends in { $wait }, at { $time }.
contest-frozen = The contest has ended. The team is checking the entries.
contest-published = The list of entrants is final. The draw takes place at { $time } or soon after.
contest-decided = The contest is decided.
contest-cancelled = This contest was cancelled at { $time }. The reason given: { $reason }
contest-top-prize = Place { $place }
contest-draw-prize = By draw
contest-more = All prizes and the rules
contest-results = Results and rules
contest-not-entered = You take part as soon as a friend joins through your link and confirms.
contest-own-friends = Your friends who count in it: { GROUPED($count) }.
contest-own-place = You are in place { $place }.
contest-own-code = Your code on the public list:
contest-own-out = You do not take part in this contest any more.
contest-own-disqualified = The team has disqualified you from this contest.
contest-own-prize = You have won: { $prize }
contest-own-declined = Your prize is recorded as declined.
contest-own-no-prize = You have not won this time.
contest-prizes = Prizes
contest-no-winner = No winner
contest-rules = Rules
contest-how = Friends count who confirm from { $start } until { $end }. Top prizes go to those who bring the most, and a tie to whoever got there first. In a draw, each friend is one chance. Nobody wins twice.
contest-check = Check it yourself
contest-counts = The list was published at { $time }. Entrants: { GROUPED($count) }. Disqualified: { GROUPED($disqualified) }.
contest-hash = The list’s SHA-256:
contest-round = The draw takes its randomness from round { $round } of drand, a public beacon. Nobody could know that round when the list was fixed.
contest-declined = Declined a prize:
contest-limits = This shows that the winners follow from the list. It cannot show that every entrant is a real person.
contest-list-file = Download the list
contest-results-file = Download the results
contest-verify = This command checks that file:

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
code-unknown = We do not know that code. Please check how it is spelt.
code-unknown-digits = We do not know that code. If it is the six-digit code from our email, press the button in that email, or enter the code on the page where you typed your address.
code-used = That code has been used up.
code-ended = That code has ended.
code-guessing = Too many wrong codes were tried from here. You can try a code again in { $wait }.
code-not-used = The code was not used, and nothing has changed.
error-captcha-missing = One more step: a short check (captcha) keeps spam out. Please send the form again from here.
error-captcha-wrong = The spam check (captcha) failed, expired or was used before. Please try again.
error-captcha-unverifiable = We could not reach the service behind the spam check (captcha). Please try again in a moment.
error-invalid-token = The link is incomplete, has expired, or has been replaced by a newer one.
error-invalid-code = That code does not work. Use the six digits in our newest email, or open the link in it.
error-not-found = There is nothing at this address.
error-too-large = That is more data than can be sent here: the limit is { $limit }. Please send less.
error-too-many-requests = Too many requests. Please try again in { $wait }.
error-allowance-used = That makes { $used } of { $limit } allowed in { $period }. Please try again in { $wait }.
error-overloaded = We are very busy, and could not finish that. Please try again in a few seconds.
error-fault = Something went wrong on our side. Please try again later.
error-offline = We could not reach the waitlist. Please check your connection, and try again.

## Codes, guest passes and rejection

code-ask = Have a code?
code-label = Your code or guest pass
code-title = You are invited to { $product }
code-lead = Leave your address and confirm it, and you are in with no wait.
code-pill = Code { $code }: no wait
code-pass-pill = Your guest pass: no wait
code-button = Let me in
code-offer-line = You can still join the waitlist below.
code-too-late = Your code could no longer let you in when you confirmed.
done-code = Your code has let you in.
ticket-code-title = You are almost in
ticket-code-text = Your code is used when you confirm. If it still works then, you are in at once.
confirm-text-code = You are not finished yet. Press the button to use your code for { $product }.
mail-code-subject = Confirm your address to get in to { $product }
mail-code-text = One click uses your code. If it still works, you are in with no wait.
mail-admission-text = Your code has let you in to { $product }, with no wait.
mail-admission-page = This link opens your own page, so keep it to yourself:
passes-title = Your guest passes
passes-left = Passes left: { $count }.
passes-used = { $count ->
    [one] 1 guest has come in with yours.
   *[other] { $count } guests have come in with yours.
}
passes-by-mail = Your passes come only by email, since people pass this page around.
passes-again = Email me my passes
passes-none = You have no pass left, so nothing was sent.
done-passes-again = We are sending you your passes.
mail-passes-subject = Your guest passes for { $product }
mail-passes-text = { $count ->
    [one] You can bring 1 guest to { $product }, with no wait. Send them this link:
   *[other] You can bring { $count } guests to { $product }, with no wait. Send each of them one of these links:
}
mail-passes-note = A pass lets in one person: the first who confirms their address with it.
own-page-title = Your page
applied-title = We have your application
applied-text = There is nothing more that you need to do. If we can let you in to { $product }, we will write to you.
ticket-applied = It counts once you have confirmed your address.
rejected-title = About your request to join { $product }
rejected-text = Thank you for your interest. We are sorry that we cannot let you in at this time.
rejected-page = We cannot let you in at this time. You can download or erase your data below.
updates-none = We send you no updates.
mail-reminder-page = We have your address already. This button opens your page.

## Where a product hides ranks, each of these takes the place of the message without its ending

join-title-applying = Apply for access to { $product }
join-lead-applying = Leave your address to apply. We will write to you if we can let you in.
join-button-applying = Apply
how-join-applying = Apply
how-join-text-applying = Leave your address. The code or the link in our email confirms it.
how-invite-text-applying = We write to you if we can let you in.
question-when-text-applying = We choose among the applications. You get an email if we can let you in.
question-address-text-applying = On your own page you can stop our updates, withdraw your application, and download or erase your data.
consent-applying = I agree to get emails about my application and the launch of { $product }. I can stop them at any time.
error-closed-applying = We take no more applications. If you applied earlier, we still have yours.
code-offer-line-applying = You can still apply below.
inbox-text-find-applying = If that address has applied, our newest email to it has a code and a link to your page. While that is unused, we send at most one an hour.
ticket-title-applying = Your application
ticket-confirmed-before-applying = Confirmed already? Then there is nothing more to do.
confirm-text-applying = You are not finished yet. Press the button to confirm your application to { $product }.
confirm-button-applying = Confirm my application
find-title-applying = Find my application
status-title-applying = Your application
share-text-applying = Share your link with anyone who would like it:
updates-on-applying = You get updates about { $product }. If you stop them, your application stands.
updates-stopped-applying = You no longer get updates. Your application stands.
updates-pending-applying = You have not confirmed your address, so your application does not count yet. You can stop our emails all the same.
updates-left-applying = Your application is withdrawn, so you get no updates.
leave-title-applying = Withdraw my application
leave-text-applying = We will email you a link for applying again.
leave-text-blocked-applying = We cannot email you a link for applying again.
leave-not-in-line-applying = There is no open application to withdraw.
left-title-applying = You have withdrawn your application
removed-title-applying = Your application is no longer open
come-back-applying = Apply again
come-back-text-applying = You can apply again at any time.
came-back-text-applying = You withdrew your application, and have since applied again.
credit-referrer-away-applying = Not counted: your application was not open at the time
erase-text-applying = This removes your address, your answers and your application. We keep only coded fingerprints that prevent abuse.
invite-title-applying = You are invited
invite-expired-text-applying = Your invite was not used in time. You can apply again.
invite-gone-text-applying = We will write to you again if we can let you in.
see-your-place-applying = Open my page
mail-confirm-subject-applying = Confirm your application to { $product }
mail-confirm-text-applying = One click, and your application counts.
mail-confirm-again-subject-applying = Still want to apply to { $product }?
mail-import-text-applying = You applied to { $product } earlier, and its applications have moved here. Confirm to keep yours.
mail-welcome-subject-applying = We have your application to { $product }
mail-welcome-text-applying = Your address is confirmed. We will write to you if we can let you in.
mail-reminder-text-applying = We have your application, so there is nothing more to do.
mail-reminder-left-applying = Your application is no longer open, and you can apply again at any time.
mail-left-subject-applying = You have withdrawn your application to { $product }
mail-left-text-applying = If you change your mind, you can apply again.
