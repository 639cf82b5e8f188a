//! Projects, suites and their versions.

use std::collections::HashSet;

use ironfang_generated::{
    errors::ErrorCode,
    rig::{
        ProjectCreateInput, ProjectListInput, ProjectListOutput, SuiteListInput, SuiteListOutput,
        SuiteUpsertInput, SuiteUpsertOutput,
    },
    types::{Project, Suite, SuiteDefinition, SuiteVersion},
};
use sqlx::AnyConnection;
use toolcast_runtime::{Error, Result, Uuid};

use super::{Rig, invalid, not_found, resources::Plan, sql::sql};
use crate::{evidence::canonical, hex, paging::Page};

impl Rig {
    pub(super) async fn projects(
        &self,
        organisation: &str,
        input: ProjectListInput,
    ) -> Result<ProjectListOutput> {
        const PAGE: &str = "SELECT record FROM rig_projects
            WHERE organisation_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        let page = Page::new(input.cursor, input.limit);
        let query = sql(PAGE).text(organisation).text(page.before()).number(page.rows());
        let mut projects: Vec<Project> = query.all(&mut *self.reader().await?).await?;
        Ok(ProjectListOutput { next_cursor: page.cut(&mut projects, |it| it.id), projects })
    }

    pub(super) async fn add_project(
        &self,
        organisation: &str,
        input: ProjectCreateInput,
    ) -> Result<Project> {
        let project = Project {
            id: Uuid::now_v7(),
            organisation_id: organisation.into(),
            slug: input.slug,
            name: input.name,
            created_at: self.now(),
        };
        let mut transaction = self.begin(organisation).await?;
        let insert = sql("INSERT INTO rig_projects VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING");
        let insert = insert.text(project.id).text(organisation).text(&project.slug);
        if !insert.record(&project)?.run(&mut transaction).await? {
            let message = format!("There is already a project `{}`.", project.slug);
            return Err(ErrorCode::Conflict.error(message));
        }
        transaction.commit().await.map_err(Error::internal)?;
        Ok(project)
    }

    pub(super) async fn suites(
        &self,
        organisation: &str,
        input: SuiteListInput,
    ) -> Result<SuiteListOutput> {
        const OF_ORGANISATION: &str = "SELECT record FROM rig_suites
            WHERE organisation_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        const OF_PROJECT: &str = "SELECT record FROM rig_suites
            WHERE project_id = $1 AND id < $2 ORDER BY id DESC LIMIT $3";
        let (mut reader, page) = (self.reader().await?, Page::new(input.cursor, input.limit));
        let query = match input.project_id {
            Some(id) => sql(OF_PROJECT).text(project(&mut reader, organisation, id).await?.id),
            None => sql(OF_ORGANISATION).text(organisation),
        };
        let query = query.text(page.before()).number(page.rows());
        let mut suites: Vec<Suite> = query.all(&mut reader).await?;
        Ok(SuiteListOutput { next_cursor: page.cut(&mut suites, |it| it.id), suites })
    }

    pub(super) async fn save_suite(
        &self,
        organisation: &str,
        input: SuiteUpsertInput,
    ) -> Result<SuiteUpsertOutput> {
        const SAVE: &str = "INSERT INTO rig_suites VALUES ($1, $2, $3, $4, $5)
            ON CONFLICT (id) DO UPDATE SET record = $5";
        check(&input.definition)?;
        let mut transaction = self.begin(organisation).await?;
        let (mut suite, last) = self.suite_to_save(&mut transaction, organisation, &input).await?;
        suite.name = input.name.unwrap_or(suite.name);
        let definition_sha256 = hex::sha256(canonical(&input.definition)?);
        let revised = last.as_ref().map(|last| last.definition_sha256 != definition_sha256);
        let version = match last {
            Some(last) if revised == Some(false) => last,
            _ => {
                suite.current_version += 1;
                let version = SuiteVersion {
                    id: Uuid::now_v7(),
                    suite_id: suite.id,
                    version: suite.current_version,
                    definition: input.definition,
                    definition_sha256,
                    created_at: self.now(),
                };
                let insert = sql("INSERT INTO rig_versions VALUES ($1, $2, $3, $4)");
                let insert = insert.text(version.id).text(suite.id).number(version.version);
                insert.record(&version)?.run(&mut transaction).await?;
                version
            }
        };
        let save = sql(SAVE).text(suite.id).text(organisation).text(suite.project_id);
        save.text(&suite.slug).record(&suite)?.run(&mut transaction).await?;
        transaction.commit().await.map_err(Error::internal)?;
        Ok(SuiteUpsertOutput { suite, version, revised })
    }

    /// The suite that `input` names with its current version, or a new one that has none yet.
    async fn suite_to_save(
        &self,
        connection: &mut AnyConnection,
        organisation: &str,
        input: &SuiteUpsertInput,
    ) -> Result<(Suite, Option<SuiteVersion>)> {
        const BY_SLUG: &str = "SELECT record FROM rig_suites WHERE organisation_id = $1 AND project_id = $2 AND slug = $3";
        let id = match (input.suite_id, input.project_id, &input.slug) {
            (Some(id), ..) => id,
            (None, Some(project_id), Some(slug)) => {
                project(connection, organisation, project_id).await?;
                let query = sql(BY_SLUG).text(organisation).text(project_id).text(slug);
                let Some(Suite { id, .. }) = query.one(connection).await? else {
                    let suite = Suite {
                        id: Uuid::now_v7(),
                        organisation_id: organisation.into(),
                        project_id,
                        slug: slug.clone(),
                        name: slug.clone(),
                        current_version: 0,
                        created_at: self.now(),
                    };
                    return Ok((suite, None));
                };
                id
            }
            _ => return Err(invalid("Give `suite_id`, or both `project_id` and `slug`.")),
        };
        let (suite, version) = current(connection, organisation, id).await?;
        if input.project_id.is_some_and(|id| id != suite.project_id)
            || input.slug.as_ref().is_some_and(|slug| *slug != suite.slug)
        {
            return Err(invalid("A suite's `project_id` and `slug` cannot change."));
        }
        Ok((suite, Some(version)))
    }
}

pub async fn project(
    connection: &mut AnyConnection,
    organisation: &str,
    id: Uuid,
) -> Result<Project> {
    let query = sql("SELECT record FROM rig_projects WHERE id = $1 AND organisation_id = $2");
    query.text(id).text(organisation).one(connection).await?.ok_or_else(|| not_found("project"))
}

/// A suite, with the version that a new run would get.
pub async fn current(
    connection: &mut AnyConnection,
    organisation: &str,
    id: Uuid,
) -> Result<(Suite, SuiteVersion)> {
    let query = sql("SELECT record FROM rig_suites WHERE id = $1 AND organisation_id = $2");
    let suite = query.text(id).text(organisation).one(connection).await?;
    let suite: Suite = suite.ok_or_else(|| not_found("suite"))?;
    let query = sql("SELECT record FROM rig_versions WHERE suite_id = $1 AND version = $2");
    let version = query.text(id).number(suite.current_version).one(connection).await?;
    Ok((suite, version.ok_or_else(|| not_found("version"))?))
}

pub async fn version(connection: &mut AnyConnection, id: Uuid) -> Result<SuiteVersion> {
    let query = sql("SELECT record FROM rig_versions WHERE id = $1").text(id);
    query.one(connection).await?.ok_or_else(|| not_found("version"))
}

/// What the schema cannot say about a definition.
fn check(definition: &SuiteDefinition) -> Result<()> {
    Plan::all(definition)?;
    let mut ids = HashSet::new();
    for expectation in definition.expectations.iter().flatten() {
        let (id, resource) = (&expectation.id, &expectation.resource);
        if !ids.insert(id) {
            return Err(invalid(format!("Two expectations have the id `{id}`.")));
        }
        if !definition.resources.contains_key(resource) {
            return Err(invalid(format!("Expectation `{id}`: `resources` has no `{resource}`.")));
        }
    }
    Ok(())
}
