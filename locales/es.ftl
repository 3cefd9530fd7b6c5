# Spanish. Model-translated from en.ftl, and not reviewed by a native speaker.

language-name = Español
languages = Idiomas
thousands-separator = .
privacy = Privacidad
optional = (opcional)
choose = Elige…
to-start = Ir al inicio
close = Cerrar

seconds = { $count } { $count ->
        [one] segundo
       *[other] segundos
    }
minutes = { $count } { $count ->
        [one] minuto
       *[other] minutos
    }
hours = { $count } { $count ->
        [one] hora
       *[other] horas
    }
days = { $count } { $count ->
        [one] día
       *[other] días
    }

## Joining

products-title = Listas de espera
products-none = Todavía no hay ninguna lista a la que unirse.
join-title = Únete a la lista de espera de { $product }
join-lead = Entra antes que nadie. Déjanos tu correo y te guardamos un lugar.
join-invited = Alguien te ha invitado
join-button = Unirme a la lista
second-step-title = Ya casi está
how-title = Cómo funciona
how-join = Toma tu número
how-join-text = Deja tu dirección y verás tu número al instante. El código o el enlace de nuestro correo lo confirma.
how-share = Trae a tus amigos
how-share-text = Recibes un enlace para compartir. Cada amigo que se una con él y confirme puede hacerte avanzar.
how-invite = Recibe tu invitación
how-invite-text = Te escribimos cuando sea tu turno. Hasta entonces, puedes ver tu puesto cuando quieras.
features-title = Lo que te espera
questions-title = Conviene saber
question-when = ¿Cuándo entro?
question-when-text = Se invita desde el principio de la cola. Recibirás un correo cuando sea tu turno.
question-sooner = ¿Puedo entrar antes?
question-address = ¿Y si cambio de idea?
question-address-text = En tu página puedes dejar de recibir novedades, salir de la cola y descargar o borrar tus datos.
rewards-offer = Trae amigos y gana recompensas
countdown-title = Ya falta poco
countdown-days = días
countdown-hours = horas
countdown-minutes = min
countdown-seconds = seg
waiting-people = { $count ->
        [one] persona espera
       *[other] personas esperan
    }
preview-my-place = Mi puesto en la cola
join-count = { $count ->
        [one] Hay 1 persona esperando.
       *[other] Hay { GROUPED($count) } personas esperando.
    }
closed-title = La lista de espera de { $product } está cerrada
email-label = Correo electrónico
email-placeholder = nombre@example.com
did-you-mean = ¿Querías decir { $domain }?
keep-as-typed = No, dejarlo como está
consent = Acepto recibir correos sobre mi lugar en la fila y el lanzamiento de { $product }. Puedo dejar de recibirlos cuando quiera.
captcha-needs-scripts = Este formulario necesita JavaScript para una breve comprobación contra el spam. Actívalo y vuelve a cargar la página.
captcha-needs-https = La comprobación contra el spam de este formulario solo funciona con https. Abre la página con https:// o avisa al equipo del sitio.

inbox-title = Revisa tu correo
inbox-text-find = Si esa dirección está en la lista, nuestro último correo a ella lleva un código y un enlace a tu lugar. Mientras no se use, enviamos como máximo uno por hora.
inbox-typo = Si es así, corrígela más abajo.
inbox-printed = Este servidor aún no tiene servicio de correo, así que el mensaje aparece en la terminal donde se ejecuta.
inbox-paused = Nuestros correos van con retraso en este momento. Tu solicitud está guardada, y te enviaremos el enlace en cuanto podamos.
inbox-delay = Nuestros correos están en cola, así que el tuyo tardará aproximadamente { $wait }.
inbox-help = ¿No ha llegado nada? Mira en la carpeta de spam.
inbox-again = Usar otra dirección
inbox-open = Abrir { $webmail }
inbox-sender = El correo viene de { $sender }.
inbox-soon = Ahora mismo, nuestros correos salen en menos de un minuto.
not-you = ¿No eres tú?
open-my-page = Abrir mi página
remembered-for = Para { $address }
page-closed-title = Esta página está cerrada en este navegador
page-closed-text = Alguien pulsó «¿No eres tú?» aquí, así que este navegador mantiene la página cerrada durante un día. Si es tuya, «{ $find }» la abre de nuevo.
form-from-before = Este formulario se abrió antes de que alguien pulsara «¿No eres tú?». Revísalo y envíalo de nuevo.

## The ticket

ticket-title = Tu turno
ticket-you-are = Eres el número
ticket-held = Te guardamos el lugar hasta { $life } después de que salga nuestro correo.
ticket-estimate = Es una estimación. Tu lugar se fija cuando confirmas.
ticket-launched = La espera ha acabado. Confirma tu dirección y te daremos acceso a { $product }.
ticket-type-code = Escribe el código de nuestro correo o abre su enlace. Va a
ticket-type-code-elsewhere = Escribe el código de nuestro correo o abre su enlace.
ticket-correct = ¿Dirección equivocada? Corregir
ticket-correct-own = Corrige solo tu propio turno: pasa entero a la nueva dirección, con sus respuestas y sus amigos.
ticket-joined-again = Si vuelves a unirte antes de una hora desde nuestro último correo, no enviamos otro.
ticket-code-label = Código de seis cifras
ticket-code-button = Confirmar
ticket-send-there = Enviarlo ahí
ticket-send-again = Enviarlo de nuevo
ticket-sent-again = Hemos recibido tu petición. Si en la última hora enviamos a esta dirección un correo que no se ha usado, no enviamos otro, y su código sigue valiendo. Un mismo buzón recibe como máximo cinco al día.
ticket-corrected = Tu dirección está corregida.
ticket-corrected-elsewhere = La dirección se ha corregido desde que se abrió esta página, así que no hemos enviado nada.
ticket-confirmed-title = Confirmado
ticket-confirmed-as = { $address } está confirmada. Aquí no hay nada más que hacer.
ticket-confirmed-text = Tu dirección está confirmada. Aquí no hay nada más que hacer.
ticket-confirmed-before = ¿Ya confirmaste antes? Entonces este turno no cambia nada, y el código o el enlace te muestran tu situación.
ticket-friends = Se han unido con tu enlace
ticket-friends-count = Una persona cuenta en cuanto tú y ella han confirmado, en cualquier orden.

## Signing in

sign-in-or = o
sign-in-or-confirm = o confirma ahora, sin correo
sign-in-with = Continuar con { $provider }
sign-in-answer-first = Responde primero a estas preguntas y luego continúa con { $provider }.
sign-in-cancelled = Se canceló el inicio de sesión. Puedes volver a intentarlo o seguir por correo.
sign-in-failed = No se pudo iniciar sesión con { $provider }. Puedes volver a intentarlo o seguir por correo.
sign-in-unvouched = { $provider } no puede garantizar que { $address } sea tu dirección, así que sigue por correo.
sign-in-no-address = { $provider } no nos dio ninguna dirección que podamos usar, así que sigue por correo.
sign-in-expired = Ese inicio de sesión ya terminó o empezó en otro navegador. Vuelve a empezar.
sign-in-withdrawn = Esa forma de iniciar sesión ya no está disponible. Sigue por correo.
sign-in-other-title = ¿Usar esta dirección?
sign-in-other-typed = Escribiste { $typed }, pero con { $provider } iniciaste sesión como:
sign-in-other-ticket = Este turno es de { $typed }, pero con { $provider } iniciaste sesión como:
sign-in-other-unknown = otra dirección
sign-in-other-use = Usar esta dirección
sign-in-other-move = Pasar mi turno a esta dirección
sign-in-other-not-mine = Ese turno no es mío
sign-in-other-back = Volver
sign-in-unknown = { $address } no está en esta lista de espera.

## Confirming

confirm-title = Solo falta un paso
confirm-text = Aún no has terminado. Pulsa el botón para conseguir tu lugar en la lista de espera de { $product }.
confirm-text-launched = Aún no has terminado. La espera ha acabado: pulsa el botón y te daremos acceso a { $product }.
confirm-button = Confirmar mi lugar
confirm-answers = Guardaremos estas respuestas
confirm-without-answers = No son mías: confirmar sin ellas

expired-title = Este enlace ya no funciona
expired-text = Ha caducado o se ha sustituido. Escribe la dirección con la que te apuntaste. Si sigue en la lista, te enviaremos un enlace nuevo.
expired-which = Lista de espera
expired-unlisted = Si la tuya no aparece, busca tu puesto en la página donde te apuntaste.
expired-button = Recibir un enlace nuevo

find-title = Encontrar mi lugar
find-text = Escribe la dirección con la que te uniste y te enviaremos un código y tu enlace.
find-button = Recibir mi enlace

## The status page

status-title = Tu lugar en la fila
status-rank = n.º { GROUPED($rank) }
status-waiting = { $count ->
        [one] 1 persona en espera
       *[other] de { GROUPED($count) } personas en espera
    }
story-joined = Te uniste con el número { GROUPED($position) }.
story-by-joining = Los lugares siguen el orden de inscripción, si se confirma a tiempo.
story-passed = Alguien que se unió antes que tú ha confirmado después, y por eso se te ha adelantado.
story-forward = Desde entonces has avanzado { GROUPED($places) } { $places ->
    [one] lugar
   *[other] lugares
}.
story-back = Desde entonces has retrocedido { GROUPED($places) } { $places ->
    [one] lugar
   *[other] lugares
}, porque el orden de la fila ha cambiado.
story-came-back = Más tarde volviste, al final de la fila.
story-friends = { $count ->
    [one] 1 amigo cuenta
   *[other] { GROUPED($count) } amigos cuentan
} a tu favor, lo que vale hasta { GROUPED($places) } { $places ->
    [one] lugar
   *[other] lugares
}.
story-friends-no-gain = { $count ->
        [one] 1 persona se ha
       *[other] { GROUPED($count) } personas se han
    } unido con tu enlace.
story-one-more = Ahora mismo, una persona más te llevaría al número { GROUPED($rank) }.
story-first = No hay nadie delante de ti.
story-title = Cómo has llegado aquí
story-reranking = La fila se está reordenando, así que estos números pueden cambiar en un momento.

share-title = Invita a tus amistades
share-text = { $boost ->
        [0] Comparte tu enlace con quien pueda tener interés:
        [one] Cada persona que se una con tu enlace y confirme puede hacerte subir un lugar:
       *[other] Cada persona que se una con tu enlace y confirme puede hacerte subir { GROUPED($boost) } lugares:
    }
share-label = Tu enlace de invitación
share-copy = Copiar
share-copied = Copiado
share-not-copied = El navegador no ha permitido copiar el enlace. Está seleccionado y se puede copiar a mano.
share-sheet = Compartir…
share-by-email = Correo
share-qr = Código QR de tu enlace
share-message = Únete conmigo a la lista de espera de { $product }

rewards-title = Recompensas
reward-reached = Conseguida
reward-next = { $count ->
        [one] 1 amigo más y consigues:
       *[other] { GROUPED($count) } amigos más y consigues:
    }
reward-first = { $count ->
        [one] Con 1 amigo consigues:
       *[other] Con { GROUPED($count) } amigos consigues:
    }
reward-progress = { GROUPED($count) } de { GROUPED($needed) } { $needed ->
        [one] persona
       *[other] personas
    }

friends-title = Tus amistades
friends-note = Cada persona aparece aquí cuando confirma su dirección de correo.
friends-older = Invitaciones anteriores
friend-erased = Una persona cuyos datos se han borrado
credit-counted = Cuenta
credit-in-review = Aún no cuenta: pendiente de revisión
credit-withdrawn = No cuenta: se retiró tras una revisión
credit-own-mailbox = No cuenta: es tu propio buzón
credit-mailbox-counted = No cuenta: este buzón ya contó una vez
credit-rejoined = No cuenta: ya había estado en la lista
credit-referrer-away = No cuenta: en ese momento habías salido de la fila
credit-referrals-off = No cuenta: en ese momento las invitaciones estaban desactivadas

leaderboard-title = Clasificación
leaderboard-empty = Todavía nadie ha traído a otra persona.
leaderboard-you = Tú
leaderboard-friends = { GROUPED($count) } { $count ->
        [one] persona
       *[other] personas
    }

## A person's own entry

entry-title = Tus correos y tus datos
message-title = Escríbenos
message-label = Tu mensaje. Te responderemos por correo.
message-button = Enviar mensaje
message-empty = Escribe primero un mensaje.
message-nobody = Ahora mismo no se pueden entregar mensajes, así que el tuyo no se ha enviado.
done-message = Tu mensaje está en camino.
mail-blocked-write = Escríbenos más abajo y podremos arreglarlo.
mail-blocked = No podemos enviar correos a tu dirección, porque uno anterior fue rechazado o marcado como spam.
done-before = Eso ya se había enviado, así que no se ha hecho nada más.

updates-title = Novedades por correo
updates-on = Recibes novedades de { $product }. Si dejas de recibirlas, conservas tu lugar en la fila.
updates-stopped = Ya no recibes novedades. Tu lugar en la fila no ha cambiado.
updates-stopped-no-place = Ya no recibes novedades.
updates-on-no-place = Recibes novedades de { $product }.
updates-pending = No has confirmado tu dirección, así que no estás en la fila. Aun así puedes dejar de recibir nuestros correos.
updates-left = Ya no estás en la fila, así que no recibes novedades.
updates-sample = Este enlace es de un correo de prueba, así que no hay nada que cancelar. En un correo real, permite dejar de recibir novedades.
updates-resumed = Volverás a recibir novedades.
stop-updates = Dejar de recibir novedades
resume-updates = Volver a recibir novedades

replace-title = Sustituir mis enlaces
replace-text = Si otra persona tiene el enlace a esta página, sustitúyelo. Todos los enlaces que te hemos enviado dejarán de funcionar, y te mandaremos uno nuevo. Tu enlace de invitación no cambia.
replaced-text = Tus enlaces anteriores ya no funcionan. Te estamos enviando uno nuevo.

leave-title = Salir de la fila
leave-text = Renuncias a tu lugar. Te enviaremos un enlace para volver, al final de la fila.
leave-not-in-line = Ya no estás en la fila, así que no hay nada que dejar.
leave-text-blocked = Renuncias a tu lugar. No podemos enviarte un enlace para volver.
left-title = Has salido de la fila
removed-title = Ya no estás en la fila
left-text = Te estamos enviando un enlace, por si cambias de idea.
come-back = Volver a la fila
come-back-text = Puedes volver cuando quieras, al final de la fila.
come-in = Quiero entrar
come-back-launched = La espera ha terminado y todo el mundo puede entrar. Tú también.
came-back-text = Dejaste la fila y has vuelto desde entonces.
done-come-back = Qué bien tenerte de vuelta.

data-title = Descargar o borrar mis datos
data-agreed = El { $date } aceptaste lo siguiente:
data-by-mail = Para asegurarnos de que eres tú, primero te enviamos un enlace por correo.
data-blocked = Para esto hace falta un enlace por correo, que no podemos enviar a tu dirección. Pídenoslo directamente.
data-link-button = Recibir el enlace
done-data-link = Te estamos enviando un enlace. Es válido durante { $life }.
download-title = Descargar mis datos
download-text = Todo lo que guardamos sobre ti, en un solo archivo JSON.
erase-title = Borrar mis datos
erase-text = Se eliminan tu dirección, tus respuestas y tu lugar en la fila. Solo conservamos huellas codificadas que evitan abusos.
erase-backups = Tus datos desaparecen de nuestras copias de seguridad automáticas en un plazo de { $period }.
erase-sure = Entiendo que esto no se puede deshacer
erased-title = Tus datos se han borrado
erased-text = Ya no estás en la lista de espera, y no volveremos a escribirte.

## Invites

invite-title = Es tu turno
invite-text = Se acabó la espera: te invitamos a { $product }.
invite-button = Aceptar mi invitación
invite-code = Tu código de invitación, de un solo uso:
invite-life = La invitación es válida durante { $life }.
invite-expired-title = Tu invitación ha caducado
invite-expired-text = Tu invitación no se usó a tiempo. Puedes volver al final de la fila, y te invitaremos de nuevo cuando sea tu turno.
invite-given-away-title = Tu invitación ya se ha usado
invite-given-away-text = Alguien usó tu invitación para registrarse en { $product } con otra dirección de correo. Si fuiste tú, inicia sesión allí con esa dirección. Una invitación solo sirve una vez.
invite-gone-title = Esta invitación ya no es válida
invite-gone-text = Si sigues en la fila, te escribiremos de nuevo cuando sea tu turno.
invite-again = Envíame mi invitación
done-invite-again = Te estamos enviando tu invitación.
invite-none = No tienes ninguna invitación abierta, así que no se ha enviado nada.
invite-again-later = Te hemos escrito hace poco, así que no se ha enviado nada. Puedes pedirlo de nuevo en { $wait }.
status-invite-undelivered = No se pudo entregar el último correo con tu invitación.
status-invite-by-mail = El enlace para entrar solo llega por correo, porque esta página se suele compartir.
status-launched = La espera ha terminado: todo el mundo está entrando en { $product }. Vuelve a cargar esta página en un momento.
status-estimate = Dejamos entrar a { GROUPED($size) } al día. A ese ritmo, tu turno llegará en { $wait }, aproximadamente. Las recomendaciones, tuyas y de otros, pueden cambiarlo.
admitted-title = Ya estás dentro
admitted-text = Tienes acceso a { $product } y ya no estás en la fila.
admitted-button = Ir a { $product }
mail-invite-subject = Tu invitación a { $product }
mail-invite-reminder-subject = Tu invitación a { $product } caduca pronto
mail-invite-reminder-text = Tu invitación sigue esperándote. Este es el único recordatorio que te enviaremos.
error-invite-redeemed = Esta invitación ya se ha usado.
error-invite-expired = Esta invitación ha caducado.

## Mail

see-your-place = Ver mi lugar
plain-number = { GROUPED($number) }
mail-confirm-subject = Confirma tu lugar en la lista de espera de { $product }
mail-confirm-text = Un clic, y tu lugar queda reservado.
mail-confirm-again-subject = ¿Aún quieres tu lugar en la lista de espera de { $product }?
mail-confirm-again-text = Esta dirección se apuntó a { $product } y aún no está confirmada. Basta un clic.
mail-last-call-subject = Ya estamos dando acceso a { $product }: confirma tu dirección
mail-last-call-text = Hemos empezado a dar acceso a { $product }. Esta dirección se apuntó y no se ha confirmado. Solo puede recibir acceso quien haya confirmado.
mail-last-call-button = Confirmar mi dirección
mail-import-text = Te apuntaste antes a { $product }, y su lista de espera se ha trasladado aquí. Confirma para conservar un lugar.
mail-confirm-note = El enlace es válido durante { $life }. Si no pediste unirte, ignora este correo y no te añadiremos.
mail-digits-preview = { $code } es tu código de verificación.
mail-digits-text = Si la página donde escribiste tu dirección pide un código de seis cifras, introduce este:
mail-digits-note = Sirve una vez y durante un día como máximo. No se lo des a nadie, aunque te lo pidan: quien lo tenga puede abrir tu página.
mail-welcome-subject = Tienes el número { GROUPED($position) } en la lista de espera de { $product }
mail-welcome-text = Tu lugar está confirmado. Te escribiremos cuando sea tu turno.
mail-rank = Ahora mismo tienes el número { GROUPED($rank) } en la fila.
mail-keep-private = El botón abre tu propia página, así que no compartas ese enlace.
mail-reminder-subject = Aquí tienes de nuevo tu enlace de { $product }
mail-reminder-text = Ya estás en la lista de espera, así que no tienes que hacer nada más.
mail-reminder-expired = Tu invitación ya no es válida. Tu página explica por qué y qué puedes hacer.
mail-reminder-left = Ya no estás en la fila, y puedes volver cuando quieras.
mail-not-you = Si no pediste este correo, puedes ignorarlo. No ha cambiado nada.
mail-new-links-subject = Tu nuevo enlace de { $product }
mail-new-links-text = Tus enlaces anteriores ya no funcionan. Usa este a partir de ahora.
mail-left-subject = Has salido de la lista de espera de { $product }
mail-left-text = Si cambias de idea, puedes volver al final de la fila.
mail-data-subject = Tus datos en { $product }
mail-data-text = Usa este enlace para descargar o borrar tus datos. Es válido durante { $life }.
mail-reward-subject = Has ganado una recompensa de { $product }
mail-reward-text = { $count ->
        [one] 1 persona se ha
       *[other] { GROUPED($count) } personas se han
    } unido con tu enlace, y has conseguido esta recompensa:
coupon-code = Tu código para canjearla:
coupon-owed = Sus códigos se han agotado por ahora. Te enviaremos el tuyo en cuanto haya más.
coupons-title = Tus códigos de recompensa
coupon-claim = Enviarme mi código
coupon-not-now = Por ahora no hay ningún código para ti. Vuelve a pedirlo más tarde.
coupon-again = Enviarme el código de nuevo
done-coupon-again = Tu código va de camino por correo.
reward-held = En revisión
mail-prize-subject = Has ganado un premio de { $product }
mail-prize-text = El concurso está decidido y este premio es tuyo:
mail-prize-next = Las bases explican cómo se entregan los premios. Tu página enlaza con ellas y con los resultados.
mail-declined-subject = Tu premio de { $product } ha pasado a otra persona
mail-declined-text = El equipo ha anotado que has rechazado este premio, así que pasa a la siguiente persona. Si no es así, díselo.
step-nudge-subject = Entra antes en { $product }
step-nudge-subject-applying = ¿Conoces a alguien a quien le gustaría { $product }?
step-nudge-text = Eres el número { $rank } de la cola. Cada amigo que se apunte con tu enlace te hace avanzar: { $share }
step-nudge-text-applying = Tus amigos pueden apuntarse con tu enlace: { $share }
step-friend-subject = Un amigo se ha apuntado y has avanzado
step-friend-subject-applying = Un amigo se ha apuntado con tu enlace
step-friend-text = Ahora eres el número { $rank } en la cola de { $product }. Amigos hasta ahora: { $referrals }. Aquí tienes tu enlace para los siguientes: { $share }
step-friend-text-applying = Gracias por hablar de { $product }. Amigos hasta ahora: { $referrals }. Aquí tienes tu enlace para los siguientes: { $share }
step-check-in-subject = Sigues en la lista de { $product }
step-check-in-text = Gracias por esperar. Eres el número { $rank } de la cola y te escribiremos cuando sea tu turno. [Abrir tu página]({ $status } "button")
step-check-in-text-applying = Gracias por esperar. Te escribiremos si hay un sitio para ti. [Abrir tu página]({ $status } "button")
contest-upcoming = Este concurso empieza en { $wait }, el { $time }.
contest-running = Trae amigos para ganar. El concurso termina en { $wait }, el { $time }.
contest-ending = El concurso termina en { $wait }, el { $time }.
contest-frozen = El concurso ha terminado. El equipo está revisando las participaciones.
contest-published = La lista de participantes es definitiva. El sorteo será el { $time } o poco después.
contest-decided = El concurso está decidido.
contest-cancelled = Este concurso se canceló el { $time }. El motivo indicado: { $reason }
contest-top-prize = Puesto { $place }
contest-draw-prize = Por sorteo
contest-more = Todos los premios y las bases
contest-results = Resultados y bases
contest-not-entered = Participas en cuanto un amigo se apunte con tu enlace y confirme.
contest-own-friends = Tus amigos que cuentan en él: { GROUPED($count) }.
contest-own-place = Estás en el puesto { $place }.
contest-own-code = Tu código en la lista pública:
contest-own-out = Ya no participas en este concurso.
contest-own-disqualified = El equipo te ha descalificado de este concurso.
contest-own-prize = Has ganado: { $prize }
contest-own-declined = Tu premio consta como rechazado.
contest-own-no-prize = Esta vez no has ganado.
contest-prizes = Premios
contest-no-winner = Sin ganador
contest-rules = Bases
contest-how = Cuentan los amigos que confirmen entre el { $start } y el { $end }. Los primeros premios son para quienes traigan más y, en caso de empate, para quien llegó antes. En un sorteo, cada amigo es una papeleta. Nadie gana dos veces.
contest-check = Compruébalo tú
contest-counts = La lista se publicó el { $time }. Participantes: { GROUPED($count) }. Descalificados: { GROUPED($disqualified) }.
contest-hash = SHA-256 de la lista:
contest-round = El sorteo toma su azar de la ronda { $round } de drand, una fuente pública. Nadie podía conocerla cuando se fijó la lista.
contest-declined = Han rechazado un premio:
contest-limits = Esto demuestra que los ganadores salen de la lista, pero no que cada participante sea una persona real.
contest-list-file = Descargar la lista
contest-results-file = Descargar los resultados
contest-verify = Este comando comprueba ese archivo:

## Refusals

address-empty = Escribe tu dirección de correo.
address-no-at-sign = Una dirección de correo necesita una @, como nombre@example.com.
address-too-long = Esa dirección es demasiado larga: como máximo 64 caracteres antes de la @, y 254 en total.
address-local-part = Revisa la parte anterior a la @. No puede llevar espacios, tildes, eñes, comillas, paréntesis ni corchetes, ni puntos seguidos, al principio o al final.
address-domain = Revisa la parte posterior a la @. Debe ser un dominio, como example.com.
address-blocked = No se admiten direcciones de { $domain }. Usa otra dirección.
answers-not-object = Las respuestas deben ser un objeto JSON, con un miembro por pregunta.
answers-too-long = En conjunto, las respuestas son demasiado largas. Acórtalas al menos un { $percent } %.
answer-required = Responde a esta pregunta.
answer-must-tick = Marca esta casilla para continuar.
answer-unknown-choice = Elige entre las opciones disponibles.
answer-not-text = Esta respuesta debe ser un texto.
answer-not-boolean = Esta respuesta debe ser true o false.
text-one-line = Escríbelo en una sola línea.
text-control-characters = Este texto contiene caracteres de control invisibles. Vuelve a escribirlo.
text-too-long = Tiene { GROUPED($length) } caracteres, y el límite es de { GROUPED($limit) }.

problem-not-found = Página no encontrada
problem-wait = Espera un momento
problem-other = No ha funcionado
problem-reference = Referencia: { $id }
error-unknown-product = No hay ninguna lista de espera con ese nombre. Puede que esté mal escrito o que se haya eliminado.
error-closed = Esta lista de espera ya no admite inscripciones. Si te uniste antes, conservas tu lugar.
code-unknown = No conocemos ese código. Comprueba cómo está escrito.
code-unknown-digits = No conocemos ese código. Si es el de seis cifras de nuestro correo, pulsa el botón de ese correo o introduce el código en la página donde escribiste tu dirección.
code-used = Ese código ya se ha agotado.
code-ended = Ese código ya no es válido.
code-guessing = Se han probado demasiados códigos incorrectos desde aquí. Podrás probar otro en { $wait }.
code-not-used = El código no se ha usado, y nada ha cambiado.
error-captcha-missing = Un paso más: una breve comprobación (captcha) evita el spam. Vuelve a enviar el formulario desde aquí.
error-captcha-wrong = La comprobación contra el spam (captcha) ha fallado, ha caducado o ya se había usado. Inténtalo de nuevo.
error-captcha-unverifiable = No hemos podido conectar con el servicio de comprobación contra el spam (captcha). Inténtalo de nuevo en un momento.
error-invalid-token = El enlace está incompleto, ha caducado o se ha sustituido por otro más reciente.
error-invalid-code = Ese código no funciona. Usa las seis cifras de nuestro último correo o abre su enlace.
error-not-found = No hay nada en esta dirección.
error-too-large = Son más datos de los que se pueden enviar aquí: el límite es de { $limit }. Envía menos.
error-too-many-requests = Demasiadas solicitudes. Inténtalo de nuevo dentro de { $wait }.
error-allowance-used = Ya van { $used } de un máximo de { $limit } en { $period }. Inténtalo de nuevo dentro de { $wait }.
error-overloaded = Tenemos mucha actividad y no hemos podido terminar. Inténtalo de nuevo en unos segundos.
error-fault = Algo ha fallado por nuestra parte. Inténtalo de nuevo más tarde.
error-offline = No hemos podido conectar con la lista de espera. Comprueba tu conexión y vuelve a intentarlo.

## Codes, guest passes and rejection

code-ask = ¿Tienes un código?
code-label = Tu código o pase de invitado
code-title = Te han invitado a { $product }
code-lead = Deja tu dirección, confírmala y entrarás sin esperar.
code-pill = Código { $code }: sin espera
code-pass-pill = Tu pase de invitado: sin espera
code-button = Quiero entrar
code-offer-line = Aun así, puedes unirte abajo a la lista de espera.
code-too-late = Cuando confirmaste, tu código ya no podía dejarte entrar.
done-code = Tu código te ha dejado entrar.
ticket-code-title = Ya casi estás dentro
ticket-code-text = Tu código se usa cuando confirmas. Si aún es válido, entras de inmediato.
confirm-text-code = Aún no has terminado. Pulsa el botón para usar tu código de { $product }.
mail-code-subject = Confirma tu dirección para entrar en { $product }
mail-code-text = Con un clic usas tu código. Si aún es válido, entras sin esperar.
mail-admission-text = Tu código te ha dejado entrar en { $product }, sin esperar.
mail-admission-page = Este enlace abre tu propia página, así que no lo compartas:
passes-title = Tus pases de invitado
passes-left = Pases restantes: { $count }.
passes-used = { $count ->
    [one] 1 persona ha entrado gracias a ti.
   *[other] { $count } personas han entrado gracias a ti.
}
passes-by-mail = Tus pases solo llegan por correo, porque esta página suele compartirse.
passes-again = Enviarme mis pases
passes-none = No te queda ningún pase, así que no se ha enviado nada.
done-passes-again = Te estamos enviando tus pases.
mail-passes-subject = Tus pases de invitado para { $product }
mail-passes-text = { $count ->
    [one] Puedes traer a 1 persona a { $product }, sin espera. Envíale este enlace:
   *[other] Puedes traer a { $count } personas a { $product }, sin espera. Envía a cada una uno de estos enlaces:
}
mail-passes-note = Un pase deja entrar a una persona: la primera que confirme su dirección con él.
own-page-title = Tu página
applied-title = Tenemos tu solicitud
applied-text = No tienes que hacer nada más. Si podemos dejarte entrar en { $product }, te escribiremos.
ticket-applied = Contará en cuanto confirmes tu dirección.
rejected-title = Sobre tu solicitud para { $product }
rejected-text = Gracias por tu interés. Sentimos no poder dejarte entrar por ahora.
rejected-page = Por ahora no podemos dejarte entrar. Abajo puedes descargar o borrar tus datos.
updates-none = No te enviamos novedades.
mail-reminder-page = Ya tenemos tu dirección. Este botón abre tu página.

## Where a product hides ranks, each of these takes the place of the message without its ending

join-title-applying = Solicita acceso a { $product }
join-lead-applying = Deja tu dirección para solicitarlo. Te escribiremos si podemos dejarte entrar.
join-button-applying = Solicitar acceso
how-join-applying = Solicita acceso
how-join-text-applying = Deja tu dirección. El código o el enlace de nuestro correo la confirma.
how-invite-text-applying = Te escribimos si podemos dejarte entrar.
question-when-text-applying = Elegimos entre las solicitudes. Recibirás un correo si podemos dejarte entrar.
question-address-text-applying = En tu página puedes dejar de recibir novedades, retirar tu solicitud y descargar o borrar tus datos.
consent-applying = Acepto recibir correos sobre mi solicitud y el lanzamiento de { $product }. Puedo dejar de recibirlos cuando quiera.
error-closed-applying = Ya no aceptamos solicitudes. Si enviaste la tuya antes, aún la tenemos.
code-offer-line-applying = Aun así, puedes solicitar acceso abajo.
inbox-text-find-applying = Si esa dirección ha solicitado acceso, nuestro último correo a ella lleva un código y un enlace a tu página. Mientras no se use, enviamos como máximo uno por hora.
ticket-title-applying = Tu solicitud
ticket-confirmed-before-applying = ¿Ya confirmaste? Entonces no hay nada más que hacer.
confirm-text-applying = Aún no has terminado. Pulsa el botón para confirmar tu solicitud para { $product }.
confirm-button-applying = Confirmar mi solicitud
find-title-applying = Encontrar mi solicitud
status-title-applying = Tu solicitud
share-text-applying = Comparte tu enlace con quien pueda interesarle:
updates-on-applying = Recibes novedades de { $product }. Si dejas de recibirlas, tu solicitud se mantiene.
updates-stopped-applying = Ya no recibes novedades. Tu solicitud se mantiene.
updates-pending-applying = No has confirmado tu dirección, así que tu solicitud aún no cuenta. Aun así, puedes dejar de recibir nuestros correos.
updates-left-applying = Tu solicitud está retirada, así que no recibes novedades.
leave-title-applying = Retirar mi solicitud
leave-text-applying = Te enviaremos un enlace para volver a solicitarlo.
leave-text-blocked-applying = No podemos enviarte un enlace para volver a solicitarlo.
leave-not-in-line-applying = No hay ninguna solicitud abierta que retirar.
left-title-applying = Has retirado tu solicitud
removed-title-applying = Tu solicitud ya no está abierta
come-back-applying = Volver a solicitar
come-back-text-applying = Puedes volver a solicitarlo cuando quieras.
came-back-text-applying = Retiraste tu solicitud y después volviste a enviarla.
credit-referrer-away-applying = No cuenta: tu solicitud no estaba abierta entonces
erase-text-applying = Esto elimina tu dirección, tus respuestas y tu solicitud. Solo guardamos huellas codificadas para evitar abusos.
invite-title-applying = Tienes una invitación
invite-expired-text-applying = Tu invitación no se usó a tiempo. Puedes volver a solicitar acceso.
invite-gone-text-applying = Volveremos a escribirte si podemos dejarte entrar.
see-your-place-applying = Abrir mi página
mail-confirm-subject-applying = Confirma tu solicitud para { $product }
mail-confirm-text-applying = Un clic, y tu solicitud contará.
mail-confirm-again-subject-applying = ¿Aún quieres solicitar acceso a { $product }?
mail-import-text-applying = Solicitaste acceso a { $product } antes, y sus solicitudes se han trasladado aquí. Confirma para conservar la tuya.
mail-welcome-subject-applying = Tenemos tu solicitud para { $product }
mail-welcome-text-applying = Tu dirección está confirmada. Te escribiremos si podemos dejarte entrar.
mail-reminder-text-applying = Tenemos tu solicitud, así que no hay nada más que hacer.
mail-reminder-left-applying = Tu solicitud ya no está abierta, y puedes volver a enviarla cuando quieras.
mail-left-subject-applying = Has retirado tu solicitud para { $product }
mail-left-text-applying = Si cambias de opinión, puedes volver a solicitarlo.
