//! A form for some of a product's settings. Each setting is on one such form, beside what it affects.

use crate::Console;
use crate::edit::Edit;
use actions::products::{self, LogoChange};
use app::Error;
use domain::field_error::FieldError;
use domain::products::{Product, Settings};
use i18n::Phrase;
use web::fields::Fields;

/// A field's name, and the setting that it stands for.
pub enum Setting {
    Text(&'static str, fn(&mut Settings) -> &mut String),
    /// An empty field is stored as `None`.
    OptionalText(&'static str, fn(&mut Settings) -> &mut Option<String>),
    Switch(&'static str, fn(&mut Settings) -> &mut bool),
    Number(&'static str, fn(&mut Settings) -> &mut i64),
    Other {
        name: &'static str,
        show: fn(&Settings) -> Vec<String>,
        /// Gives the reason if the field cannot be read.
        read: fn(&Fields, &mut Settings) -> Result<(), String>,
    },
}

pub struct SettingsForm(pub &'static [Setting]);

impl SettingsForm {
    /// The fields as they are stored, for [`Console::editing`].
    pub fn stored(&self, product: &Product) -> Fields {
        let settings = &mut product.settings.clone();
        let mut form = Fields::default();
        for setting in self.0 {
            match *setting {
                Setting::Text(name, text) => form.push(name, text(settings).as_str()),
                Setting::OptionalText(name, text) => {
                    form.push(name, text(settings).as_deref().unwrap_or_default());
                }
                Setting::Switch(name, is_on) => {
                    form.push(name, if *is_on(settings) { "on" } else { "" });
                }
                Setting::Number(name, number) => form.push(name, number(settings).to_string()),
                Setting::Other { name, show, .. } => {
                    for value in show(settings) {
                        form.push(name, value);
                    }
                }
            }
        }
        form
    }

    /// Merges a form that was sent with what is stored now.
    pub fn edit(&self, sent: &Fields, product: &Product) -> Edit {
        Edit::new(sent, &self.stored(product))
    }

    /// Gives the product as it is after saving, since its slug may have changed.
    pub async fn save(
        &self,
        console: &Console,
        product: &Product,
        edit: &Edit,
    ) -> Result<Product, Error> {
        let form = edit.checked()?;
        let change = |settings: &mut Settings| self.apply(form, settings);
        let actor = console.actor();
        products::update(&console.app, &actor, &product.slug, LogoChange::Keep, change).await
    }

    /// Gives the fields that could not be read. The product's own rules are checked after this.
    fn apply(&self, form: &Fields, settings: &mut Settings) -> Vec<FieldError> {
        let mut errors = Vec::new();
        let mut refuse = |name, why: &str| errors.push(FieldError::new(name, Phrase::english(why)));
        for setting in self.0 {
            match *setting {
                Setting::Text(name, text) => *text(settings) = form.get(name).into(),
                Setting::OptionalText(name, text) => {
                    *text(settings) = form.find(name).map(String::from);
                }
                Setting::Switch(name, is_on) => *is_on(settings) = form.has(name),
                Setting::Number(name, number) => match form.get(name).trim().parse() {
                    Ok(value) => *number(settings) = value,
                    Err(_) => refuse(name, "Use a whole number, such as 3."),
                },
                Setting::Other { name, read, .. } => {
                    if let Err(why) = read(form, settings) {
                        refuse(name, &why);
                    }
                }
            }
        }
        errors
    }
}
