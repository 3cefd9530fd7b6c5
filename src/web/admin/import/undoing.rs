//! Asking before an import is undone, or saying why it cannot be.

use super::paths::ImportPath;
use crate::Console;
use crate::question::{Question, is_sure};
use actions::import::undo;
use app::Error;
use db::import::runs::{self, Run, RunState};
use domain::id::Id;
use web::Answer;
use web::body::Form;
use web::extract::Segments;
use web::fields::Fields;

async fn find(console: &Console, slug: &str, id: Id) -> Result<Run, Error> {
    let all = undo::runs(&console.app, &console.product(slug).await?.slug).await?;
    let run = all.into_iter().find(|run| run.id == id);
    let run =
        run.ok_or(Error::Missing("That import is too old to be undone, or changed nothing."))?;
    if !console.is_owner() && runs::has_suppressions(&mut *console.read().await?, id).await? {
        let why = "Only an owner can undo this import, since it had bounces or complaints in it.";
        return Err(Error::Conflict(why.into()));
    }
    Ok(run)
}

pub async fn ask(console: Console, Segments((slug, id)): ImportPath) -> Answer {
    let run = find(&console, &slug, id).await?;
    let back = &format!("/products/{slug}/import");
    if run.state != RunState::Imported {
        return console.redirect(back);
    }
    if let Some(why) = undo::obstacle(&console.app, &run).await? {
        return Err(Error::Conflict(format!("“{}” cannot be undone. {why}", run.file_name)).into());
    }
    let counts = undo::counts(&run);
    let confirmed = if counts.confirmed > 0 {
        " Those who had joined here by themselves stay confirmed."
    } else {
        ""
    };
    let question = Question {
        title: format!("Undo the import of {}?", run.file_name),
        consequence: format!(
            "It gave: {counts}. The people whom it added are removed, with any notes and tags that you have given them. Its opt-outs and bounces are lifted, unless they were reported again, and those who were here before are put back as they were.{confirmed} If others have confirmed since, blank rows keep the positions. You can import the file again afterwards."
        ),
        button: "Undo the import",
        action: &format!("{back}/{id}/undo"),
        form: &Fields::default(),
        back,
    };
    question.ask(&console)
}

pub async fn begin(console: Console, Segments((slug, id)): ImportPath, Form(form): Form) -> Answer {
    if !is_sure(&form) {
        return console.redirect(&format!("/products/{slug}/import/{id}/undo"));
    }
    undo::begin(&console.app, &console.actor(), &find(&console, &slug, id).await?).await?;
    console.redirect(&format!("/products/{slug}/import"))
}
