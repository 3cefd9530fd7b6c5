//! Derives `sqlx::FromRow`. The derive that comes with sqlx compiles sqlx, both of its drivers,
//! SQLite, TLS and tokio a second time, for the compiler's own use.

use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{Data, DeriveInput, Error, Field, LitStr, Result, Type, parse_macro_input};

/// Reads each field from the column of the same name. A field may instead have:
///
/// - `#[sqlx(rename = "column")]`, to be read from that column;
/// - `#[sqlx(flatten)]`, to be read from the whole row by its type's own `FromRow`;
/// - `#[sqlx(from = "Stored")]`, to be converted from a type that is read from the whole row.
#[proc_macro_derive(FromRow, attributes(sqlx))]
pub fn derive_from_row(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    let input = parse_macro_input!(input as DeriveInput);
    implement(&input).unwrap_or_else(Error::into_compile_error).into()
}

fn implement(input: &DeriveInput) -> Result<TokenStream> {
    let Data::Struct(data) = &input.data else {
        return Err(Error::new_spanned(&input.ident, "only a struct can be read from a row"));
    };
    if let Some(attribute) = input.attrs.iter().find(|it| it.path().is_ident("sqlx")) {
        return Err(Error::new_spanned(attribute, "only a field can have this attribute"));
    }
    let name = &input.ident;
    let fields = data.fields.iter().map(read_field).collect::<Result<Vec<_>>>()?;
    Ok(quote! {
        #[automatically_derived]
        impl ::sqlx::FromRow<'_, ::sqlx::any::AnyRow> for #name {
            fn from_row(row: &::sqlx::any::AnyRow) -> ::sqlx::Result<Self> {
                ::std::result::Result::Ok(Self { #(#fields),* })
            }
        }
    })
}

/// One `name: value` of the struct's literal.
fn read_field(field: &Field) -> Result<TokenStream> {
    let Some(name) = &field.ident else {
        return Err(Error::new_spanned(field, "a field needs a name, to find its column"));
    };
    let mut column = name.unraw().to_string();
    let mut read_from_row: Option<Type> = None;
    for attribute in field.attrs.iter().filter(|it| it.path().is_ident("sqlx")) {
        attribute.parse_nested_meta(|option| {
            if option.path.is_ident("flatten") {
                read_from_row = Some(field.ty.clone());
            } else if option.path.is_ident("from") {
                read_from_row = Some(option.value()?.parse::<LitStr>()?.parse()?);
            } else if option.path.is_ident("rename") {
                column = option.value()?.parse::<LitStr>()?.value();
            } else {
                return Err(option.error("expected `flatten`, `from` or `rename`"));
            }
            Ok(())
        })?;
    }

    if let Some(stored) = read_from_row {
        Ok(quote!(#name: <#stored as ::sqlx::FromRow<_>>::from_row(row)?.into()))
    } else {
        Ok(quote!(#name: ::sqlx::Row::try_get(row, #column)?))
    }
}
