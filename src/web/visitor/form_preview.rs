//! The join form, for the console's preview of it.

use std::sync::Arc;

use askama::Template;

use crate::Page;
use crate::arrival::Arrival;
use crate::email_form::EmailForm;
use crate::launch_page::LaunchPage;
use app::{App, Error};
use domain::boxed;
use domain::products::Product;
use web::fields::Fields;

/// The screen with the questions, or the launch page if there are none.
#[boxed]
pub async fn form_preview(app: &Arc<App>, mut product: Product) -> Result<String, Error> {
    // A closed list has no form to show.
    product.settings.open = true;
    product.settings.launched = false;
    let product = &Arc::new(product);
    let form = &EmailForm::new(Page::new(app).about(product), Fields::default(), None).await;
    LaunchPage::sent_back(form, product, &Arrival::default()).await.render().map_err(Error::fault)
}
