# Spanish. Model-translated from en.ftl, and not reviewed by a native speaker.

language-name = Español
languages = Idiomas
thousands-separator = .
privacy = Privacidad
optional = (opcional)
choose = Elige…
to-start = Ir al inicio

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
join-count = { $count ->
        [one] Hay 1 persona esperando.
       *[other] Hay { GROUPED($count) } personas esperando.
    }
closed-title = La lista de espera de { $product } está cerrada
email-label = Correo electrónico
email-placeholder = nombre@example.com
did-you-mean = ¿Querías decir { $domain }?
consent = Acepto recibir correos sobre mi lugar en la fila y el lanzamiento de { $product }. Puedo dejar de recibirlos cuando quiera.
captcha-needs-scripts = Este formulario necesita JavaScript para una breve comprobación contra el spam. Actívalo y vuelve a cargar la página.
captcha-needs-https = La comprobación contra el spam de este formulario solo funciona con https. Abre la página con https:// o avisa al equipo del sitio.

inbox-title = Revisa tu correo
inbox-text = Te estamos enviando un enlace. Ábrelo para conseguir tu lugar en la fila.
inbox-text-find = Si esa dirección está en la lista, le enviaremos un enlace a tu lugar.
inbox-typo = Si es así, vuelve a escribir tu dirección.
inbox-printed = Este servidor aún no tiene servicio de correo, así que el mensaje aparece en la terminal donde se ejecuta.
inbox-paused = Nuestros correos van con retraso en este momento. Tu solicitud está guardada, y te enviaremos el enlace en cuanto podamos.
inbox-delay = Mucha gente se está uniendo ahora mismo, así que el correo tardará aproximadamente { $wait }.
inbox-help = ¿No ha llegado nada? Mira en la carpeta de spam. Enviamos como máximo un correo por hora.
inbox-again = Usar otra dirección

confirm-title = Solo falta un paso
confirm-text = Aún no has terminado. Pulsa el botón para conseguir tu lugar en la lista de espera de { $product }.
confirm-text-launched = Aún no has terminado. La espera ha acabado: pulsa el botón y te daremos acceso a { $product }.
confirm-button = Confirmar mi lugar

expired-title = Este enlace ya no funciona
expired-text = Ha caducado o se ha sustituido. Escribe la dirección con la que te apuntaste. Si sigue en la lista, te enviaremos un enlace nuevo.
expired-which = Lista de espera
expired-button = Recibir un enlace nuevo

find-title = Encontrar mi lugar
find-text = Escribe la dirección con la que te uniste y te enviaremos tu enlace.
find-button = Recibir mi enlace

## The status page

status-title = Tu lugar en la fila
status-rank = n.º { GROUPED($rank) }
status-waiting = { $count ->
        [one] 1 persona en espera
       *[other] de { GROUPED($count) } personas en espera
    }
story-joined = Te uniste con el número { GROUPED($position) }.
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
share-sheet = Compartir…
share-by-email = Correo
share-qr = Código QR de tu enlace
share-message = Únete conmigo a la lista de espera de { $product }

rewards-title = Recompensas
reward-reached = Conseguida
reward-progress = { GROUPED($count) } de { GROUPED($needed) } { $needed ->
        [one] persona
       *[other] personas
    }

friends-title = Tus amistades
friends-note = Cada persona aparece aquí cuando confirma su dirección de correo.
friends-older = Invitaciones anteriores
friend-erased = Una persona cuyos datos se han borrado
credit-counted = Cuenta
credit-withdrawn = No cuenta: se retiró tras una revisión
credit-own-mailbox = No cuenta: es tu propio buzón
credit-mailbox-counted = No cuenta: este buzón ya contó una vez
credit-rejoined = No cuenta: ya había estado en la lista
credit-referrer-away = No cuenta: en ese momento habías salido de la fila
credit-referrals-off = No cuenta: en ese momento las invitaciones estaban desactivadas

leaderboard-title = Clasificación
leaderboard-empty = Todavía nadie ha traído a otra persona.
leaderboard-friends = { GROUPED($count) } { $count ->
        [one] persona
       *[other] personas
    }

## A person's own entry

entry-title = Tu inscripción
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
mail-import-text = Te apuntaste antes a { $product }, y su lista de espera se ha trasladado aquí. Confirma para conservar un lugar.
mail-confirm-note = El enlace es válido durante { $life }. Si no pediste unirte, ignora este correo y no te añadiremos.
mail-welcome-subject = Tienes el número { GROUPED($position) } en la lista de espera de { $product }
mail-welcome-text = Tu lugar está confirmado. Te escribiremos cuando sea tu turno.
mail-rank = Ahora mismo tienes el número { GROUPED($rank) } en la fila.
mail-keep-private = Guarda este correo: su botón abre tu página personal, así que no lo reenvíes.
mail-reminder-subject = Aquí tienes de nuevo tu enlace de { $product }
mail-reminder-text = Ya estás en la lista de espera, así que no tienes que hacer nada más.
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
error-captcha-missing = Un paso más: una breve comprobación (captcha) evita el spam. Vuelve a enviar el formulario desde aquí.
error-captcha-wrong = La comprobación contra el spam (captcha) ha fallado, ha caducado o ya se había usado. Inténtalo de nuevo.
error-captcha-unverifiable = No hemos podido conectar con el servicio de comprobación contra el spam (captcha). Inténtalo de nuevo en un momento.
error-invalid-token = El enlace está incompleto, ha caducado o se ha sustituido por otro más reciente.
error-not-found = No hay nada en esta dirección.
error-too-large = Son más datos de los que se pueden enviar aquí: el límite es de { $limit }. Envía menos.
error-too-many-requests = Demasiadas solicitudes. Inténtalo de nuevo dentro de { $wait }.
error-allowance-used = Ya van { $used } de un máximo de { $limit } en { $period }. Inténtalo de nuevo dentro de { $wait }.
error-overloaded = Tenemos mucha actividad y no hemos podido terminar. Inténtalo de nuevo en unos segundos.
error-fault = Algo ha fallado por nuestra parte. Inténtalo de nuevo más tarde.
